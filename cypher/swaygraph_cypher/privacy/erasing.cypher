// Another home's interrupted load could bring the erased back. A new lastLoad sets it aside.
MATCH (graph:Swaygraph {name: 'graph'})
SET graph.erasing = true, graph.keyPrint = coalesce($keyPrint, graph.keyPrint), graph.lastLoad = randomUUID()
WITH graph
// Without a setup the next publish is exact, so nothing of theirs lingers in others' numbers.
MATCH (run:Run)
REMOVE run.setup
