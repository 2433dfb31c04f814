UNWIND $ids AS id
MATCH (item:Item {id: id})
DETACH DELETE item
