// Rows whose status or amount has changed: the old answer makes way for the new one.
UNWIND range(0, size($user) - 1) AS row
MATCH (user) WHERE id(user) = $user[row]
MATCH (item) WHERE id(item) = $item[row]
MATCH (user)-[action:ACTED_ON|DECLINED]->(item)
WHERE coalesce(action.at.epochMillis, $always) = $time[row] AND coalesce(action.kind, '') = coalesce($kind[row], '')
DELETE action
