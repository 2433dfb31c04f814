// The posts of a page of users before a time, one list per column.
UNWIND $nodes AS node
MATCH (user:User) WHERE id(user) = node
MATCH (user)-[:WROTE]->(post:Post)
WITH node, post.at.epochMillis AS time, post.text AS text
WHERE time < $before AND trim(text) <> ''
RETURN collect(node) AS user, collect(time) AS time, collect(text) AS text
