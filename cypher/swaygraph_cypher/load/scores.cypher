UNWIND range(0, size($user) - 1) AS row
MATCH (user) WHERE id(user) = $user[row]
CREATE (user)-[:SCORED]->(:Score {at: datetime({epochMillis: $time[row]}), dimension: $dimension[row], value: $score[row]})
