// The heap that the server has, and what projecting the ties and running Louvain would take.
CALL gds.louvain.stream.estimate({
    nodeCount: $users, relationshipCount: $arcs, nodeProjection: '*', relationshipProjection: '*'
}, {concurrency: 1}) YIELD bytesMax
CALL gds.debug.sysInfo() YIELD key, value
WITH bytesMax, key, value WHERE key = 'heapMaxInBytes'
RETURN bytesMax AS needed, value AS heap
