MATCH (:User {id: $user})-[action:ACTED_ON|DECLINED]->(item:Item)
RETURN item.id AS item, item.name AS name, action.at AS time, CASE WHEN action:ACTED_ON THEN 'yes' ELSE 'no' END AS status,
       action.kind AS kind, action.amount AS amount
ORDER BY time, item, kind
