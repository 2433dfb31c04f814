MATCH (run:Run {status: $status})
RETURN run.id AS id ORDER BY id DESC
