UNWIND $nodes AS node
MATCH (user:User) WHERE id(user) = node
MATCH (user)-[:HAS_VALUES]->(profile:ValueProfile)
DETACH DELETE profile
