// The stored forecasts of some users, one list per column.
UNWIND $ids AS id
MATCH (:User {id: id})-[forecast:LIKELY_TO]->(item:Item)
RETURN collect(id) AS user, collect(item.id) AS item, collect(coalesce(item.name, item.id)) AS name,
       collect(coalesce(item.category, '')) AS category, collect(forecast.probability) AS probability
