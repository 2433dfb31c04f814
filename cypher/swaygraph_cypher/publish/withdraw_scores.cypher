UNWIND $ids AS id
MATCH (user:User {id: id})
REMOVE user.community, user.influence, user.susceptibility
