// The users whose values are forecast to change most, and the dimension that changes most.
// $limit (number = 10): rows to return.
MATCH (person:User)-[:HAS_VALUES]->(profile:ValueProfile) WHERE profile.forecast
WITH person, profile ORDER BY profile.shift DESC, person.id LIMIT $limit
WITH person, profile, profile.shifting AS dimension
RETURN person.id AS user, person.name AS name, profile.shift AS shift, dimension,
       profile['value_' + dimension] AS forecast, profile['change_' + dimension] AS change,
       profile['pull_' + dimension] AS pull, profile.community AS community
ORDER BY shift DESC, user
