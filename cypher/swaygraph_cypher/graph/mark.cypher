// `answers` has the kinds of action that count or undo, for queries that run in any client.
MERGE (graph:Swaygraph {name: 'graph'})
ON CREATE SET graph.id = randomUUID(), graph.lastRun = 0, graph.lastCommunity = -1
SET graph.format = $format, graph.mapping = $mapping, graph.answers = $answers
REMOVE graph.cleaned
