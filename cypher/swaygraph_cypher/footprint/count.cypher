// From the count store, so it is instant at any size. Inside SET, COUNT would visit every node.
WITH COUNT { (:User) } + COUNT { (:Item) } AS nodes
MATCH (graph:Swaygraph {name: 'graph'})
SET graph.nodes = nodes
