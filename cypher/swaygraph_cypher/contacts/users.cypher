// Whether each of a page of users may be contacted. Any stored value but true means no.
UNWIND $nodes AS node
MATCH (user:User) WHERE id(user) = node AND user.id IS NOT NULL
RETURN collect([user.id, user.name, coalesce(user.contactable = true, true)]) AS rows
