// The actions and refusals of a page of users, one list per column.
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
MATCH (user)-[action:ACTED_ON|DECLINED]->(item)
RETURN collect(node) AS user, collect(id(item)) AS item,
       collect(coalesce(action.at.epochMillis, $always)) AS time, collect(action:ACTED_ON) AS yes
