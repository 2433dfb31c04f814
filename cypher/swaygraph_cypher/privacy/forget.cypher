MATCH (graph:Swaygraph {name: 'graph'})
REMOVE graph.keyPrint, graph.excludedCategories
