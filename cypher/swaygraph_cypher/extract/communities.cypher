MATCH (user:User) WHERE user.community IS NOT NULL
RETURN collect(user.id) AS user, collect(user.community) AS community
