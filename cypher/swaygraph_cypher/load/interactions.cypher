UNWIND range(0, size($user) - 1) AS row
MATCH (user) WHERE id(user) = $user[row]
MATCH (other) WHERE id(other) = $other[row]
CREATE (user)-[:INTERACTED {
    at: datetime({epochMillis: $time[row]}),
    kind: CASE WHEN $kind[row] <> '' THEN $kind[row] END, item: CASE WHEN $item[row] <> '' THEN $item[row] END
}]->(other)
