// $blank has a null for each property that is to go.
UNWIND $nodes AS node
MATCH (thing:<kind>) WHERE id(thing) = node AND any(name IN keys($blank) WHERE thing[name] IS NOT NULL)
SET thing += $blank
