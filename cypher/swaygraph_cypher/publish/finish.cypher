MATCH (run:Run) WHERE run.status IN ['published', 'publishing']
SET run.status = CASE WHEN run.id = $id THEN 'published' WHEN run.status = 'published' THEN 'superseded' ELSE 'abandoned' END,
    run.finishedAt = CASE WHEN run.id = $id THEN datetime.realtime() ELSE run.finishedAt END
