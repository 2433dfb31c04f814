// collect() drops nulls, so optional values travel as rows, and only for users that have any.
UNWIND $nodes AS node
MATCH (user:User) WHERE id(user) = node
RETURN collect(CASE WHEN user.id IS NOT NULL THEN node END) AS node, collect(user.id) AS id,
       collect(CASE WHEN user.location IS NOT NULL THEN [node, user.location.latitude, user.location.longitude] END) AS details
