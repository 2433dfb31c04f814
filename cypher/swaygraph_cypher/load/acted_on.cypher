UNWIND range(0, size($user) - 1) AS row
MATCH (user) WHERE id(user) = $user[row]
MATCH (item) WHERE id(item) = $item[row]
CREATE (user)-[:ACTED_ON {
    at: CASE WHEN $time[row] <> $always THEN datetime({epochMillis: $time[row]}) END,
    kind: $kind[row], amount: $amount[row]
}]->(item)
