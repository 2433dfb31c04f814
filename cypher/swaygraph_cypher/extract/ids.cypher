UNWIND $nodes AS node
MATCH (thing:<kind>) WHERE id(thing) = node
WITH node, thing.id AS id WHERE id IS NOT NULL
RETURN collect(node) AS node, collect(id) AS id
