MATCH (graph:Swaygraph {name: 'graph'})
SET graph.cleaned = true
