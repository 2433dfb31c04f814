MATCH (graph:Swaygraph {name: 'graph'})
REMOVE graph.erasing
