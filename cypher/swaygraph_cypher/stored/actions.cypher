// The actions and refusals of a page of users, one list per column.
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
MATCH (user)-[action:ACTED_ON|DECLINED]->(item)
RETURN collect(id(action)) AS edge, collect(node) AS user, collect(id(item)) AS item,
       collect(coalesce(action.at.epochMillis, $no_time)) AS time, collect(toInteger(action:ACTED_ON)) AS status,
       collect(coalesce(action.kind, '')) AS kind, collect(coalesce(action.amount, $no_number)) AS amount
