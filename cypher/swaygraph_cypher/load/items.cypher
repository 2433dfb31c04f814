// Each parameter is a column. One that is null was not in the file, and its stored values stay.
UNWIND range(0, size($item) - 1) AS row
MATCH (item:Item) WHERE id(item) = $item[row]
SET
    item.name = CASE WHEN $name IS NULL THEN item.name ELSE $name[row] END,
    item.kind = CASE WHEN $kind IS NULL THEN item.kind ELSE $kind[row] END,
    item.category = CASE WHEN $category IS NULL THEN item.category ELSE $category[row] END,
    item.tags = CASE WHEN $tags IS NULL THEN item.tags ELSE split($tags[row], '|') END,
    item.location = CASE WHEN $latitude IS NULL THEN item.location ELSE point({latitude: $latitude[row], longitude: $longitude[row]}) END,
    item.opensAt = CASE WHEN $opens_at IS NULL THEN item.opensAt WHEN $opens_at[row] IS NOT NULL THEN datetime({epochMillis: $opens_at[row]}) END,
    item.startsAt = CASE WHEN $starts_at IS NULL THEN item.startsAt WHEN $starts_at[row] IS NOT NULL THEN datetime({epochMillis: $starts_at[row]}) END,
    item.closesAt = CASE WHEN $closes_at IS NULL THEN item.closesAt WHEN $closes_at[row] IS NOT NULL THEN datetime({epochMillis: $closes_at[row]}) END,
    item.price = CASE WHEN $price IS NULL THEN item.price ELSE $price[row] END,
    item.capacity = CASE WHEN $capacity IS NULL THEN item.capacity ELSE toInteger($capacity[row]) END,
    item += coalesce($attributes[row], {})
WITH item, toLower(coalesce(item.kind, '')) AS kind
WITH item, kind = 'venue' AS isVenue, kind = 'event' OR (kind <> 'venue' AND item.startsAt IS NOT NULL) AS isEvent
FOREACH (_ IN CASE WHEN isEvent THEN [1] END | SET item:Event)
FOREACH (_ IN CASE WHEN NOT isEvent THEN [1] END | REMOVE item:Event)
FOREACH (_ IN CASE WHEN isVenue THEN [1] END | SET item:Venue)
FOREACH (_ IN CASE WHEN NOT isVenue THEN [1] END | REMOVE item:Venue)
