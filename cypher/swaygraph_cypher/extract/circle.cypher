// Some users, and everyone who has ever been able to influence them.
UNWIND $ids AS id
MATCH (user:User {id: id})
UNWIND [user] + [(user)-[:FRIEND]-(friend:User) | friend] + [(user)-[:FOLLOWS]->(followee:User) | followee] AS member
RETURN collect(DISTINCT id(member)) AS node
