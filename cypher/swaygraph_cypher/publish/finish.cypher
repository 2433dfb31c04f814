MATCH (run:Run) WHERE run.id = $id OR run.status = 'published'
SET run.status = CASE WHEN run.id = $id THEN 'published' WHEN run.id > $id THEN 'rolled-back' ELSE 'superseded' END,
    run.finishedAt = CASE WHEN run.id = $id THEN datetime.realtime() ELSE run.finishedAt END,
    run.setup = CASE WHEN run.id = $id THEN $setup END
