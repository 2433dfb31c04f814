// Always rolled back.
CREATE (user:User)-[:INFLUENCES {probability: 0.0}]->(user)
DETACH DELETE user
