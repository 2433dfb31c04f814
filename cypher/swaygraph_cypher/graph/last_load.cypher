// The load that began last, and whether it is still incomplete.
OPTIONAL MATCH (graph:Swaygraph {name: 'graph'})
RETURN graph.lastLoad AS id, coalesce(graph.loading, false) AS loading
