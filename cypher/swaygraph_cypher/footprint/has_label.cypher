// A lease that a killed first writer left behind is ours.
MATCH (thing:<kind>) WHERE NOT coalesce(thing.name = 'writer' AND thing.lock, false)
RETURN true AS taken LIMIT 1
