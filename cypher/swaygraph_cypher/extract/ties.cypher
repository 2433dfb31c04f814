// The ties that start at a page of users, one list per column.
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
MATCH (user)-[tie:FRIEND|FOLLOWS]->(other)
RETURN collect(node) AS user, collect(id(other)) AS other, collect(tie:FRIEND) AS mutual,
       collect(coalesce(tie.since.epochMillis, $always)) AS since, collect(coalesce(tie.until.epochMillis, $never)) AS until
