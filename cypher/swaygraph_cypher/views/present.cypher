// The moment by which an item counts as closed, in epoch milliseconds: the end of the data, or the
// clock unless that end is over $stale milliseconds ago. So old data keeps its answers.
OPTIONAL MATCH (graph:Swaygraph {name: 'graph'})
OPTIONAL MATCH (run:Run) WHERE run.status IN ['published', 'publishing']
// One that is being published goes before the one that it replaces.
WITH graph, run.asOf.epochMillis AS asOf, run.startedAt.epochMillis AS started ORDER BY run.status = 'published' LIMIT 1
WITH CASE WHEN graph.latestLoadedAt >= started AND graph.latest > asOf THEN graph.latest ELSE asOf END AS last,
     // Where no load tells of new data, as on an attached graph, what was live at the refresh is live.
     CASE WHEN graph.latest IS NULL THEN started ELSE timestamp() END AS checked
RETURN CASE WHEN checked - last < $stale AND last < timestamp() THEN timestamp() ELSE coalesce(last, 0) END AS present
