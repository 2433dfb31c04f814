// The latest action or change of tie that was loaded since the published run began.
MATCH (graph:Swaygraph {name: 'graph'})
WITH graph, EXISTS {
    MATCH (run:Run {status: 'published'}) WHERE run.startedAt.epochMillis > graph.latestLoadedAt
} AS refreshed
SET graph.latest = CASE WHEN NOT refreshed AND graph.latest > $latest THEN graph.latest ELSE $latest END,
    graph.latestLoadedAt = $now
