MATCH (graph:Swaygraph {name: 'graph'})
RETURN graph.lastRun + 1 AS run, graph.lastCommunity + 1 AS community
