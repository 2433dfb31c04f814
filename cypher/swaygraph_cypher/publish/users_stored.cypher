UNWIND $users AS node
MATCH (user:User) WHERE id(user) = node
RETURN collect(node) AS user, collect(coalesce(user.community, $missing)) AS community,
       collect(coalesce(user.influence, $missing)) AS influence, collect(coalesce(user.susceptibility, $missing)) AS susceptibility,
       collect(coalesce(user.brought, $missing)) AS brought, collect(coalesce(user.networkValue, $missing)) AS networkValue
