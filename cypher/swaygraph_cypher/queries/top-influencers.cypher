// The users whose doing an item is expected to bring along the most others, of those with evidence.
// $limit (number = 10): rows to return.
// Bloom phrase: top influencers
// Bloom ending: RETURN person
MATCH (person:User) WHERE person.influence > 0
  AND EXISTS { (person)-[tie:INFLUENCES]->() WHERE coalesce(tie.low, tie.adoptions) > 0 }
WITH person ORDER BY person.influence DESC LIMIT $limit
RETURN person.id AS user, person.name AS name, person.influence AS influence,
       COUNT { (person)-[:INFLUENCES]->() } AS reach, person.community AS community
ORDER BY influence DESC, user
