MATCH (graph:Swaygraph {name: 'graph'})
SET graph.lastRun = CASE WHEN $id > graph.lastRun THEN $id ELSE graph.lastRun END,
    graph.lastCommunity = CASE WHEN $lastCommunity > graph.lastCommunity THEN $lastCommunity ELSE graph.lastCommunity END
WITH graph
MATCH (run:Run)
// So that the publish after an interrupted one is exact.
REMOVE run.setup
WITH run WHERE run.id = $id OR run.status = 'publishing'
SET run.status = CASE WHEN run.id = $id THEN 'publishing' ELSE 'abandoned' END
