MATCH (graph:Swaygraph {name: 'graph'})
SET graph.excludedCategories = $categories
