// Who most influences one user, strongest first.
// $user (user): whose influencers to list.
// $limit (number = 10): rows to return.
MATCH (friend:User)-[tie:INFLUENCES]->(:User {id: $user})
RETURN friend.id AS user, friend.name AS name, tie.probability AS probability, tie.low AS low, tie.high AS high,
       tie.exposures AS exposures, tie.adoptions AS adoptions
ORDER BY probability DESC, user LIMIT $limit
