// Whether somebody else has added users or items since our last write.
MATCH (graph:Swaygraph {name: 'graph'})
WHERE graph.nodes < COUNT { (:User) } + COUNT { (:Item) }
RETURN true AS grown
