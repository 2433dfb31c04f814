MATCH (thing:<kind>) WHERE thing.id.raw IS NOT NULL
RETURN thing.id.raw IS :: INTEGER | FLOAT AS integer LIMIT 1
