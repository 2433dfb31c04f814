MATCH (graph:Swaygraph {name: 'graph'})
OPTIONAL MATCH (lease:Lease {name: 'writer'})
SET graph.lastLoad = $id, graph.loading = $loading, graph.loader = lease.token
