MATCH (:User {id: $user})-[:WROTE]->(post:Post)
RETURN post.at AS time, post.text AS text ORDER BY time, text
