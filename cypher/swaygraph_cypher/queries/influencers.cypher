// Who most influences one user, strongest first.
// $user (user): whose influencers to list.
// $limit (number = 10): rows to return.
// Bloom phrase: who influences $user
// Bloom action: Who influences them
// Bloom ending: RETURN friend, tie, person
MATCH (friend:User)-[tie:INFLUENCES]->(person:User {id: $user})
WITH friend, tie, person ORDER BY tie.probability DESC, friend.id LIMIT $limit
RETURN friend.id AS user, friend.name AS name, tie.probability AS probability, tie.low AS low, tie.high AS high,
       tie.exposures AS exposures, tie.adoptions AS adoptions, tie.together AS together,
       coalesce(tie.low, tie.adoptions) > 0 AS evidence
