// The stored audience of one item: of those who still could and may be contacted, the likeliest.
// $item (item): whose audience to list.
// $limit (number = 100): rows to return.
// $present is the time, in epoch milliseconds, by which an item counts as closed.
// Bloom phrase: audience for $item
// Bloom action: Who is likely to do this
// Bloom ending: RETURN person, forecast, thing
MATCH (thing:Item {id: $item})
WHERE (thing.capacity IS NULL OR coalesce(toLower(toStringOrNull(thing.kind)), '') = 'venue' OR thing.capacity >= 1 + COUNT {
      MATCH (buyer:User)-[sale:ACTED_ON|DECLINED]->(thing), (graph:Swaygraph {name: 'graph'})
      WITH buyer, sale, graph, toLower(trim(coalesce(toStringOrNull(sale.kind), ''))) AS kind WHERE coalesce(kind IN graph.answers, true)
      WITH buyer, sale:ACTED_ON AND NOT coalesce(kind IN graph.undoes, false) AS yes, sale.at.epochMillis AS time
      ORDER BY time IS NOT NULL, time, yes DESC
      WITH buyer, last(collect(yes)) AS seated WHERE seated
      RETURN buyer
  })
MATCH (person:User)-[forecast:LIKELY_TO]->(thing)
WHERE coalesce(thing.closesAt.epochMillis, CASE WHEN toLower(toStringOrNull(thing.kind)) = 'venue' THEN null ELSE thing.startsAt.epochMillis END, $present + 1) > $present
  AND NOT EXISTS {
      MATCH (person)-[answer:ACTED_ON|DECLINED]->(thing), (graph:Swaygraph {name: 'graph'})
      WHERE coalesce(toLower(trim(coalesce(toStringOrNull(answer.kind), ''))) IN graph.answers, true)
  }
  AND coalesce(person.contactable = true, true)
WITH person, forecast, thing ORDER BY forecast.probability DESC, person.id LIMIT $limit
RETURN person.id AS user, person.name AS name, forecast.probability AS probability, forecast.until AS until
