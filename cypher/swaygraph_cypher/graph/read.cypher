// The graph's identity and format version. No row means that swaygraph has never written here.
MATCH (graph:Swaygraph {name: 'graph'})
RETURN graph.id AS id, graph.format AS format
