// What is put down to each of a page of users.
UNWIND $nodes AS node
MATCH (user:User) WHERE id(user) = node AND user.brought IS NOT NULL
RETURN collect([user.id, user.brought, user.networkValue]) AS rows
