MATCH (:User {id: $user})-[:SCORED]->(given:Score)
RETURN given.at AS time, given.dimension AS dimension, given.value AS score ORDER BY time, dimension
