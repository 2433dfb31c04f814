// From the count store, so it is instant at any size.
MATCH (graph:Swaygraph {name: 'graph'})
SET graph.nodes = COUNT { (:User) } + COUNT { (:Item) }
