// Some of the nodes that belong to these users alone.
UNWIND $ids AS id
MATCH (:User {id: id})-[:WROTE|SCORED|HAS_VALUES]->(entry)
WITH DISTINCT entry LIMIT $limit
DETACH DELETE entry
