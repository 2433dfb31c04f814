// The follows that start at a page of users, one list per column.
UNWIND $nodes AS node
MATCH (follower) WHERE id(follower) = node
MATCH (follower)-[tie:FOLLOWS]->(followee)
RETURN collect(id(tie)) AS edge, collect(node) AS follower, collect(id(followee)) AS followee,
       collect(coalesce(tie.since.epochMillis, $no_time)) AS since, collect(coalesce(tie.until.epochMillis, $no_time)) AS until
