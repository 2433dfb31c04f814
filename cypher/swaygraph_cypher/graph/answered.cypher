// The users who have done or declined an item. $answers has the kinds that say so, or is null for all.
MATCH (user:User)-[answer:ACTED_ON|DECLINED]->(:Item {id: $item})
WHERE coalesce(toLower(trim(coalesce(toStringOrNull(answer.kind), ''))) IN $answers, true)
RETURN collect(DISTINCT user.id) AS users
