MATCH (graph:Swaygraph {name: 'graph'})
SET graph.excludedCategories = $categories
WITH graph
// Without a setup the next publish is exact, so nothing of theirs lingers in others' numbers.
MATCH (run:Run)
REMOVE run.setup
