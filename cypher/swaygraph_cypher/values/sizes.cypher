// How many properties the profiles of each user who has any hold.
UNWIND $nodes AS node
MATCH (user:User) WHERE id(user) = node
MATCH (user)-[:HAS_VALUES]->(profile:ValueProfile)
WITH node, sum(size(keys(profile))) AS properties
RETURN collect(node) AS node, collect(properties) AS properties
