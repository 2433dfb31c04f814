UNWIND $ids AS id
MATCH (user:User {id: id})
RETURN collect(id(user)) AS node
