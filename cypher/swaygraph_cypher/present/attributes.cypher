// Some attributes of some users or items, as a row for each.
UNWIND $ids AS id
MATCH (thing:<kind> {id: id})
RETURN collect([id] + [name IN $names | thing[name]]) AS rows
