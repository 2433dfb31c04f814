// What one user is most likely to do next.
// $user (user): whose forecasts to list.
// $limit (number = 10): rows to return.
// Bloom phrase: forecasts for $user
// Bloom action: What they may do next
// Bloom ending: RETURN person, forecast, thing
MATCH (person:User {id: $user})-[forecast:LIKELY_TO]->(thing:Item)
WITH person, forecast, thing ORDER BY forecast.probability DESC, thing.id LIMIT $limit
RETURN thing.id AS item, thing.name AS name, forecast.probability AS probability, forecast.until AS until
