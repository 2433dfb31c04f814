// The items stored as a user's likeliest, those that they last signalled or were invited to, and
// those that their friends have done last.
MATCH (user:User {id: $user})
RETURN [(user)-[:LIKELY_TO]->(item:Item) | item.id] AS stored, COLLECT {
    MATCH (user)-[signal:ACTED_ON]->(seen:Item)
    WHERE toLower(trim(toStringOrNull(signal.kind))) IN $signals AND seen.id IS NOT NULL
    RETURN seen.id ORDER BY coalesce(signal.at.epochMillis, 0) DESC, seen.id LIMIT $lately
} + COLLECT {
    MATCH (user)<-[invitation:INTERACTED]-(:User) WHERE invitation.item IS NOT NULL
    RETURN invitation.item ORDER BY invitation.at.epochMillis DESC, invitation.item LIMIT $lately
} AS noticed, COLLECT {
    UNWIND [(user)-[:FRIEND]-(friend:User) | friend] + [(user)-[:FOLLOWS]->(followee:User) | followee] AS other
    WITH other LIMIT $friends
    MATCH (other)-[action:ACTED_ON]->(item:Item)
    WITH item.id AS id, max(action.at.epochMillis) AS time WHERE id IS NOT NULL AND time IS NOT NULL
    RETURN id ORDER BY time DESC, id LIMIT $lately
} AS lately
