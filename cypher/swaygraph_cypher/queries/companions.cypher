// Who most often does things together with one user, with neither seen to lead.
// $user (user): whose companions to list.
// $limit (number = 10): rows to return.
// Bloom phrase: who goes together with $user
// Bloom action: Who goes together with them
// Bloom ending: RETURN friend, tie, person
MATCH (friend:User)-[tie:INFLUENCES]->(person:User {id: $user}) WHERE tie.together > 0
WITH friend, tie, person ORDER BY tie.together DESC, friend.id LIMIT $limit
RETURN friend.id AS user, friend.name AS name, tie.together AS together
