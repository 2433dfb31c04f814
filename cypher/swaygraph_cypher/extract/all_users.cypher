MATCH (user:User)
RETURN collect(id(user)) AS node
