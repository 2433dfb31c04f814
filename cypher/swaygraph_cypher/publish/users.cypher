UNWIND range(0, size($user) - 1) AS row
MATCH (user:User) WHERE id(user) = $user[row]
SET user.community = $community[row], user.influence = $influence[row], user.susceptibility = $susceptibility[row],
    user.brought = $brought[row], user.networkValue = $networkValue[row]
FOREACH (old IN [(user)-[member:MEMBER_OF]->(was:Community) WHERE NOT coalesce(was.id = $community[row], false) | member] | DELETE old)
WITH user, $community[row] AS id WHERE id IS NOT NULL
MATCH (community:Community {id: id})
MERGE (user)-[:MEMBER_OF]->(community)
