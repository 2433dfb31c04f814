// Some attributes of a page of users or items, as a row for each node that has any.
UNWIND $nodes AS node
MATCH (thing) WHERE id(thing) = node
WITH node, [name IN $names | thing[name]] AS given WHERE any(value IN given WHERE value IS NOT NULL)
RETURN collect([node] + given) AS rows
