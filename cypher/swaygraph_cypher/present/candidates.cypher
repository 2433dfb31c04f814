// The items stored as a user's likeliest, and those that their friends have done last.
MATCH (user:User {id: $user})
RETURN [(user)-[:LIKELY_TO]->(item:Item) | item.id] AS stored, COLLECT {
    UNWIND [(user)-[:FRIEND]-(friend:User) | friend] + [(user)-[:FOLLOWS]->(followee:User) | followee] AS other
    WITH other LIMIT $friends
    MATCH (other)-[action:ACTED_ON]->(item:Item)
    WITH item.id AS id, max(action.at.epochMillis) AS time WHERE id IS NOT NULL AND time IS NOT NULL
    RETURN id ORDER BY time DESC, id LIMIT $lately
} AS lately
