MERGE (run:Run {id: $id})
SET run += $figures, run.status = $status, run.model = $model, run.horizon = duration({milliseconds: $horizon}),
    run.asOf = datetime({epochMillis: $asOf}), run.startedAt = datetime({epochMillis: $startedAt}),
    run.objections = $objections, run.withheld = $withheld, run.verdict = $verdict
