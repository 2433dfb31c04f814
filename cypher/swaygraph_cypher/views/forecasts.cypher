// The stored forecasts of some users that still stand, as in queries/forecasts, but for seats.
// One list per column.
UNWIND $ids AS id
MATCH (person:User {id: id})-[forecast:LIKELY_TO]->(thing:Item)
WHERE coalesce(thing.closesAt.epochMillis, CASE WHEN toLower(toStringOrNull(thing.kind)) = 'venue' THEN null ELSE thing.startsAt.epochMillis END, $present + 1) > $present
  AND NOT EXISTS {
      MATCH (person)-[answer:ACTED_ON|DECLINED]->(thing), (graph:Swaygraph {name: 'graph'})
      WHERE coalesce(toLower(trim(coalesce(toStringOrNull(answer.kind), ''))) IN graph.answers, true)
  }
RETURN collect(id) AS user, collect(thing.id) AS item, collect(coalesce(thing.name, thing.id)) AS name,
       collect(coalesce(thing.category, '')) AS category, collect(forecast.probability) AS probability,
       collect(thing.capacity IS NOT NULL) AS limited
