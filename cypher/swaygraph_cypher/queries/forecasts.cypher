// What one user is most likely to do next.
// $user (user): whose forecasts to list.
// $limit (number = 10): rows to return.
MATCH (:User {id: $user})-[forecast:LIKELY_TO]->(thing:Item)
RETURN thing.id AS item, thing.name AS name, forecast.probability AS probability, forecast.until AS until
ORDER BY probability DESC, item LIMIT $limit
