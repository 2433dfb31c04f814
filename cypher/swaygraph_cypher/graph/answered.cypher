// The users who have done or declined an item.
MATCH (user:User)-[:ACTED_ON|DECLINED]->(:Item {id: $item})
RETURN collect(DISTINCT user.id) AS users
