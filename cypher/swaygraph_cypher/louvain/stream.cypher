// With more threads the result varies from run to run, and comes no sooner.
CALL gds.louvain.stream($graph, {concurrency: 1, logProgress: false}) YIELD nodeId, communityId
RETURN collect(nodeId) AS node, collect(communityId) AS community
