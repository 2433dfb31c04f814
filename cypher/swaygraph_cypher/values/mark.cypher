// Which saved change of profiles is being written, or null once it is complete.
MATCH (graph:Swaygraph {name: 'graph'})
SET graph.writingValues = $id
