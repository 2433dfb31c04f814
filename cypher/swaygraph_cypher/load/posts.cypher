UNWIND range(0, size($user) - 1) AS row
MATCH (user) WHERE id(user) = $user[row]
CREATE (user)-[:WROTE]->(:Post {at: datetime({epochMillis: $time[row]}), text: $text[row]})
