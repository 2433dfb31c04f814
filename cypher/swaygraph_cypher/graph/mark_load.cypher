MATCH (graph:Swaygraph {name: 'graph'})
SET graph.lastLoad = $id, graph.loading = $loading
