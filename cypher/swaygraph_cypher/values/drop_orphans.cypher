// Some of the profiles whose user was deleted by other means.
MATCH (profile:ValueProfile) WHERE NOT EXISTS { ()-[:HAS_VALUES]->(profile) }
WITH profile LIMIT $limit
DETACH DELETE profile
