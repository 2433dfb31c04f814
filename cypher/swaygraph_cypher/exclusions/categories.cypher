OPTIONAL MATCH (graph:Swaygraph {name: 'graph'})
RETURN coalesce(graph.excludedCategories, []) AS categories
