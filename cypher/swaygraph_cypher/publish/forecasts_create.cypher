UNWIND range(0, size($user) - 1) AS row
MATCH (user) WHERE id(user) = $user[row]
MATCH (other) WHERE id(other) = $other[row]
CREATE (user)-[:LIKELY_TO {probability: $probability[row], until: datetime({epochMillis: $until[row]}), run: $run}]->(other)
