MATCH (graph:Swaygraph {name: 'graph'})
SET graph.lastRun = graph.lastRun + 1
RETURN graph.lastRun AS id
