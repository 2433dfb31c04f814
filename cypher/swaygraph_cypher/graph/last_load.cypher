// The load that began last, whether it is still incomplete, and the token of its lease.
OPTIONAL MATCH (graph:Swaygraph {name: 'graph'})
RETURN graph.lastLoad AS id, coalesce(graph.loading, false) AS loading, graph.loader AS loader
