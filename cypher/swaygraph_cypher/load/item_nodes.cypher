UNWIND $ids AS id
MERGE (item:Item {id: id})
RETURN collect(id(item)) AS nodes
