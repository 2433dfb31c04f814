OPTIONAL MATCH (graph:Swaygraph {name: 'graph'})
RETURN graph.writingValues AS id
