// Some of our relationships of one type at a page of users. Each has a run, or leads to our node.
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
MATCH (user)-[edge:<kind>]->(last) WHERE edge.run IS NOT NULL OR last:Community OR last:ValueProfile
WITH edge LIMIT $limit
DELETE edge
