// One projection, and any that a killed job left behind, which would hold on to the server's memory.
CALL gds.graph.list() YIELD graphName AS name, creationTime
WHERE name = $graph OR (name STARTS WITH 'swaygraph-' AND creationTime < datetime() - duration({hours: 6}))
CALL gds.graph.drop(name, false) YIELD graphName
RETURN count(graphName) AS dropped
