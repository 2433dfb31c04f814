// Always rolled back.
CREATE (run:Run)-[:INFLUENCES {probability: 0.0}]->(run)
DETACH DELETE run
