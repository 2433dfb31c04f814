// A row for each of a page of items: its node, its id, and the properties of these names.
UNWIND $nodes AS node
MATCH (item:Item) WHERE id(item) = node
RETURN collect([node, item.id, [name IN $names | item[name]]]) AS rows
