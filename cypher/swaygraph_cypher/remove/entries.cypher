// Posts or scores, by the relationships that lead to them.
UNWIND $edges AS edge
MATCH ()-[link:WROTE|SCORED]->(entry) WHERE id(link) = edge
DETACH DELETE entry
