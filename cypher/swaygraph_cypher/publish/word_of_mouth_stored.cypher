MATCH (run:Run)
UNWIND [name IN keys(run) WHERE name STARTS WITH $prefix] AS name
RETURN run.id AS run, name, run[name] AS column
