UNWIND $ids AS id
MERGE (user:User {id: id})
RETURN collect(id(user)) AS nodes
