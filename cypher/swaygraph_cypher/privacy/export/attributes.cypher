// The declared ones. In a loaded graph, also any that are stored and are no longer declared.
MATCH (user:User {id: $user})
UNWIND [key IN keys(user) WHERE key IN $declared OR NOT key IN coalesce($ours, [key])] AS attribute
RETURN attribute, user[attribute] AS value ORDER BY attribute
