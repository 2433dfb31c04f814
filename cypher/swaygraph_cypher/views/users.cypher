// The names and published scores of a page of users. Excluded users and newcomers have none.
UNWIND $nodes AS node
MATCH (user:User) WHERE id(user) = node AND user.influence IS NOT NULL
RETURN collect([user.id, user.name, user.community, user.influence, user.susceptibility]) AS rows
