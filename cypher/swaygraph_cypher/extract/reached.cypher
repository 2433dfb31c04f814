// Everyone whom some users have ever been able to influence.
UNWIND $ids AS id
MATCH (user:User {id: id})
UNWIND [(user)-[:FRIEND]-(friend:User) | friend.id] + [(user)<-[:FOLLOWS]-(follower:User) | follower.id] AS reached
RETURN collect(DISTINCT reached) AS user
