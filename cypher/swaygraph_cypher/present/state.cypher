// What is published, and what has changed since. The counts are kept by Neo4j, and cost nothing.
OPTIONAL MATCH (graph:Swaygraph {name: 'graph'})
OPTIONAL MATCH (run:Run {status: 'published'})
RETURN run.id AS run, run.startedAt.epochMillis AS started_at, COUNT { (:Erased) } AS erased,
       graph.latest AS latest, coalesce(graph.latestLoadedAt, 0) AS loaded_at,
       coalesce(graph.excludedCategories, []) AS categories,
       COUNT { (:User) } AS users, COUNT { (:Item) } AS items,
       COUNT { ()-[:FRIEND|FOLLOWS|ACTED_ON|DECLINED|INTERACTED]->() } AS edges
