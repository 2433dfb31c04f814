// Some of these users' pulls on others. A hub has too many for one transaction.
UNWIND $nodes AS node
MATCH (user:User) WHERE id(user) = node
MATCH (user)-[pull:PULLS]->(:ValueProfile)
WITH pull LIMIT $limit
DELETE pull
