MERGE (graph:Swaygraph {name: 'graph'})
ON CREATE SET graph.id = randomUUID(), graph.lastRun = 0, graph.lastCommunity = -1
SET graph.format = $format, graph.mapping = $mapping
REMOVE graph.cleaned
