UNWIND $nodes AS node
MATCH (user:User) WHERE id(user) = node AND coalesce(user.community, user.influence, user.susceptibility) IS NOT NULL
REMOVE user.community, user.influence, user.susceptibility
