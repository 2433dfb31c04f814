// collect() drops nulls, so optional values travel as rows, and only for items that have any.
UNWIND $nodes AS node
MATCH (item:Item) WHERE id(item) = node
WITH node, item, [
    item.kind, item.category, item.tags, item.location.latitude, item.location.longitude,
    item.opensAt.epochMillis, item.startsAt.epochMillis, item.closesAt.epochMillis, item.price, item.capacity
] AS details
RETURN collect(CASE WHEN item.id IS NOT NULL THEN node END) AS node, collect(item.id) AS id,
       collect(CASE WHEN any(detail IN details WHERE detail IS NOT NULL) THEN [node] + details END) AS details
