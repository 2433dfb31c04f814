// Newest first.
MATCH (run:Run)
RETURN run.id AS id, run.status AS status, run.model AS model, run.asOf.epochMillis AS as_of,
       run.horizon.milliseconds AS horizon, run.startedAt.epochMillis AS started_at,
       coalesce(run.objections, []) AS objections, run.withheld AS withheld, run.verdict AS verdict,
       properties(run) AS figures
ORDER BY id DESC
