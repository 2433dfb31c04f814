// The details of a page of items, one list per column.
UNWIND $nodes AS node
MATCH (item:Item) WHERE id(item) = node
RETURN collect(node) AS item, collect(coalesce(item.name, '')) AS name, collect(coalesce(item.kind, '')) AS kind,
       collect(coalesce(item.category, '')) AS category,
       collect(coalesce(reduce(text = head(item.tags), tag IN tail(item.tags) | text + '|' + tag), '')) AS tags,
       collect(coalesce(item.location.latitude, $no_place)) AS latitude, collect(coalesce(item.location.longitude, $no_place)) AS longitude,
       collect(coalesce(item.opensAt.epochMillis, $no_time)) AS opens_at, collect(coalesce(item.startsAt.epochMillis, $no_time)) AS starts_at,
       collect(coalesce(item.closesAt.epochMillis, $no_time)) AS closes_at,
       collect(coalesce(item.price, $no_number)) AS price, collect(coalesce(item.capacity, $no_number)) AS capacity
