MATCH (thing:<kind>) WHERE thing.<property> IS NOT NULL
RETURN true AS taken LIMIT 1
