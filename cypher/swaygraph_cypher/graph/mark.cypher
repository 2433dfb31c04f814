MERGE (graph:Swaygraph {name: 'graph'})
ON CREATE SET graph.id = randomUUID(), graph.format = $format, graph.lastRun = 0, graph.lastCommunity = -1
