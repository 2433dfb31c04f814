// The stored audience of one item: the users most likely to do it.
// $item (item): whose audience to list.
// $limit (number = 100): rows to return.
// Bloom phrase: audience for $item
// Bloom action: Who is likely to do this
// Bloom ending: RETURN person, forecast, thing
MATCH (person:User)-[forecast:LIKELY_TO]->(thing:Item {id: $item})
WITH person, forecast, thing ORDER BY forecast.probability DESC, person.id LIMIT $limit
RETURN person.id AS user, person.name AS name, forecast.probability AS probability, forecast.until AS until
