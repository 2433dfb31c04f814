UNWIND $ids AS id
MATCH (run:Run {id: id})
DELETE run
