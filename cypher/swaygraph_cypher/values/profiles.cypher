// The names of dimensions are users' text, so they arrive as the keys of maps.
UNWIND range(0, size($user) - 1) AS row
MATCH (user:User) WHERE id(user) = $user[row]
CREATE (user)-[:HAS_VALUES]->(profile:ValueProfile {period: datetime({epochMillis: $period[row]})})
SET profile += $properties[row]
RETURN collect(row) AS row, collect(id(profile)) AS node
