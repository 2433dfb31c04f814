// The friendships that start at a page of users, one list per column.
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
MATCH (user)-[tie:FRIEND]->(friend)
RETURN collect(id(tie)) AS edge, collect(node) AS user, collect(id(friend)) AS friend,
       collect(coalesce(tie.since.epochMillis, $no_time)) AS since, collect(coalesce(tie.until.epochMillis, $no_time)) AS until
