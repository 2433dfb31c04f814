// How many users have ties, how many have actions, and how many have both.
MATCH (user:User)
WITH EXISTS { (user)-[:FRIEND|FOLLOWS]-() } AS hasTies, EXISTS { (user)-[:ACTED_ON]->() } AS hasActions
RETURN sum(toInteger(hasTies)) AS tied, sum(toInteger(hasActions)) AS acting, sum(toInteger(hasTies AND hasActions)) AS both
