// The members of one community, the most influential first.
// $n (community): its id.
// $limit (number = 100): rows to return.
// Bloom phrase: community $n
// Bloom action: Its most influential members
// Bloom ending: WITH collect(person) AS members UNWIND members AS person
// Bloom ending: OPTIONAL MATCH (person)-[tie:INFLUENCES]->(friend) WHERE friend IN members
// Bloom ending: RETURN person, tie, friend
MATCH (person:User)-[:MEMBER_OF]->(:Community {id: $n})
WITH person ORDER BY person.influence DESC, person.id LIMIT $limit
RETURN person.id AS user, person.name AS name, person.influence AS influence, person.susceptibility AS susceptibility
