// The kinds of action that count or undo, and those that undo, are for queries that run in any client.
MERGE (graph:Swaygraph {name: 'graph'})
ON CREATE SET graph.id = randomUUID(), graph.lastRun = 0, graph.lastCommunity = -1
SET graph.format = $format, graph.mapping = $mapping, graph.properties = $properties,
    graph.answers = $answers, graph.undoes = $undoes
REMOVE graph.cleaned
