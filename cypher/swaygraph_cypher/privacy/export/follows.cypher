MATCH (:User {id: $user})-[tie:FOLLOWS]->(followee:User)
RETURN followee.id AS followee, tie.since AS since, tie.until AS until ORDER BY followee
