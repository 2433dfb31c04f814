// Louvain's result depends on the order of its input, so the ties arrive sorted and numbered by id.
UNWIND range(0, size($first) - 1) AS row
RETURN gds.graph.project($graph, $first[row], $second[row], {}, {undirectedRelationshipTypes: ['*'], readConcurrency: 1})
