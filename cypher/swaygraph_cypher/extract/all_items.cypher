MATCH (item:Item)
RETURN collect(id(item)) AS node
