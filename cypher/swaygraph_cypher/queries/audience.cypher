// The stored audience of one item: the users most likely to do it.
// $item (item): whose audience to list.
// $limit (number = 100): rows to return.
MATCH (person:User)-[forecast:LIKELY_TO]->(:Item {id: $item})
RETURN person.id AS user, person.name AS name, forecast.probability AS probability, forecast.until AS until
ORDER BY probability DESC, user LIMIT $limit
