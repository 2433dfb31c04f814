MATCH (graph:Swaygraph {name: 'graph'}), (lease:Lease {name: 'writer'})
DELETE graph, lease
