// The scores of a page of users before a time, one list per column.
UNWIND $nodes AS node
MATCH (user:User) WHERE id(user) = node
MATCH (user)-[:SCORED]->(score:Score)
WITH node, score.at.epochMillis AS time, score.dimension AS dimension, score.value AS value
WHERE time < $before AND dimension IS NOT NULL AND value IS NOT NULL
RETURN collect(node) AS user, collect(time) AS time, collect(dimension) AS dimension, collect(value) AS score
