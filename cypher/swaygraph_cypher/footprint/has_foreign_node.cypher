// A node with a label or a property that no load writes or, if $edges, with such a relationship.
MATCH (thing:<kind>)
WHERE any(key IN keys(thing) WHERE NOT key IN $keys) OR any(label IN labels(thing) WHERE NOT label IN $labels)
   OR CASE WHEN $edges THEN EXISTS { MATCH (thing)-[edge]-() WHERE NOT type(edge) IN $types } ELSE false END
RETURN true AS taken LIMIT 1
