MATCH (user:User) WHERE user.<property> IS NOT NULL
RETURN true AS taken LIMIT 1
