// $blank has a null for each column that any run has so far.
MATCH (run:Run)
SET run += $blank
WITH run WHERE run.id = $id
SET run += $columns
