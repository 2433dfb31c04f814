// The posts of a page of users, one list per column.
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
MATCH (user)-[wrote:WROTE]->(post:Post)
RETURN collect(id(wrote)) AS edge, collect(node) AS user,
       collect(post.at.epochMillis) AS time, collect(post.text) AS text
