// The actions and refusals of a page of users, one list per column. Each kind has a row of its own,
// and another for its actions with an amount, so that a graph with neither sends nothing for them.
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
MATCH (user)-[action:ACTED_ON|DECLINED]->(item)
RETURN coalesce(toStringOrNull(action.kind), '') AS kind, action.amount IS NOT NULL AS priced,
       collect(node) AS user, collect(id(item)) AS item, collect(action.amount) AS amount,
       collect(coalesce(action.at.epochMillis, $always)) AS time, collect(action:ACTED_ON) AS yes
