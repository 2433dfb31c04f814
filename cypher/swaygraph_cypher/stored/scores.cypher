// The scores of a page of users, one list per column.
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
MATCH (user)-[scored:SCORED]->(score:Score)
RETURN collect(id(scored)) AS edge, collect(node) AS user, collect(score.at.epochMillis) AS time,
       collect(score.dimension) AS dimension, collect(score.value) AS score
