// How many items of each category some users have chosen. A signal or an undoing is no choice.
MATCH (graph:Swaygraph {name: 'graph'})
UNWIND $ids AS id
MATCH (:User {id: id})-[action:ACTED_ON]->(thing:Item) WHERE thing.category IS NOT NULL
WITH id, thing, graph, toLower(trim(coalesce(toStringOrNull(action.kind), ''))) AS kind
WHERE coalesce(kind IN graph.answers, true) AND NOT coalesce(kind IN graph.undoes, false)
WITH id, thing.category AS category, count(DISTINCT thing) AS chosen
RETURN collect([id, category, chosen]) AS rows
