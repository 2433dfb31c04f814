// Whom one user most influences, strongest first.
// $user (user): whose influence to list.
// $limit (number = 10): rows to return.
// Bloom phrase: who is influenced by $user
// Bloom action: Whom they influence
// Bloom ending: RETURN person, tie, friend
MATCH (person:User {id: $user})-[tie:INFLUENCES]->(friend:User)
WITH person, tie, friend ORDER BY tie.probability DESC, friend.id LIMIT $limit
RETURN friend.id AS user, friend.name AS name, tie.probability AS probability, tie.low AS low, tie.high AS high,
       tie.exposures AS exposures, tie.adoptions AS adoptions, tie.together AS together,
       coalesce(tie.low, tie.adoptions) > 0 AS evidence
