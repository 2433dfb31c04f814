MATCH (item:Item {id: $id})
RETURN item.category AS category
