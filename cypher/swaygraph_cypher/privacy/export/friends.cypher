MATCH (:User {id: $user})-[tie:FRIEND]-(friend:User)
RETURN DISTINCT friend.id AS friend, tie.since AS since, tie.until AS until ORDER BY friend
