// Which friends pull one user's values up or down in the next period, the strongest first.
// $user (user): who is pulled.
// $limit (number = 100): rows to return.
MATCH (:User {id: $user})-[:HAS_VALUES]->(:ValueProfile)<-[pulls:PULLS]-(friend:User)
UNWIND keys(pulls) AS key
WITH friend, substring(key, 5) AS dimension, pulls[key] AS pull
RETURN friend.id AS user, friend.name AS name, dimension, pull
ORDER BY abs(pull) DESC, user, dimension LIMIT $limit
