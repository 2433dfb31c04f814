// The users because of whom others are expected to spend the most, of those who have brought anyone.
// $limit (number = 10): rows to return.
// Bloom phrase: valuable users
// Bloom ending: RETURN person
MATCH (person:User) WHERE person.networkValue > 0 AND person.brought >= 0.5
WITH person ORDER BY person.networkValue DESC, person.id LIMIT $limit
RETURN person.id AS user, person.name AS name, person.networkValue AS network_value,
       person.brought AS brought, person.community AS community
ORDER BY network_value DESC, user
