// What one user is most likely to do next.
// $user (user): whose forecasts to list.
// $limit (number = 10): rows to return.
// $present is the time, in epoch milliseconds, by which an item counts as closed.
// Bloom phrase: forecasts for $user
// Bloom action: What they may do next
// Bloom ending: RETURN person, forecast, thing
MATCH (person:User {id: $user})-[forecast:LIKELY_TO]->(thing:Item)
WHERE coalesce(thing.closesAt.epochMillis, CASE WHEN toLower(toStringOrNull(thing.kind)) = 'venue' THEN null ELSE thing.startsAt.epochMillis END, $present + 1) > $present
  AND NOT EXISTS {
      MATCH (person)-[answer:ACTED_ON|DECLINED]->(thing), (graph:Swaygraph {name: 'graph'})
      WHERE coalesce(toLower(trim(coalesce(toStringOrNull(answer.kind), ''))) IN graph.answers, true)
  }
  AND (thing.capacity IS NULL OR coalesce(toLower(toStringOrNull(thing.kind)), '') = 'venue' OR thing.capacity >= 1 + COUNT {
      MATCH (buyer:User)-[sale:ACTED_ON|DECLINED]->(thing), (graph:Swaygraph {name: 'graph'})
      WITH buyer, sale, graph, toLower(trim(coalesce(toStringOrNull(sale.kind), ''))) AS kind WHERE coalesce(kind IN graph.answers, true)
      WITH buyer, sale:ACTED_ON AND NOT coalesce(kind IN graph.undoes, false) AS yes, sale.at.epochMillis AS time
      ORDER BY time IS NOT NULL, time, yes DESC
      WITH buyer, last(collect(yes)) AS seated WHERE seated
      RETURN buyer
  })
WITH person, forecast, thing ORDER BY forecast.probability DESC, thing.id LIMIT $limit
RETURN thing.id AS item, thing.name AS name, forecast.probability AS probability, forecast.until AS until
