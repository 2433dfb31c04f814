MATCH (graph:Swaygraph {name: 'graph'})
SET graph.lastRun = CASE WHEN $id > graph.lastRun THEN $id ELSE graph.lastRun END,
    graph.lastCommunity = CASE WHEN $lastCommunity > graph.lastCommunity THEN $lastCommunity ELSE graph.lastCommunity END
MERGE (run:Run {id: $id})
SET run += $metrics, run.status = 'publishing', run.model = $model, run.horizon = duration({milliseconds: $horizon}),
    run.asOf = datetime({epochMillis: $asOf}), run.startedAt = datetime({epochMillis: $startedAt})
