// Each of our relationships has a run, or leads to one of our nodes.
MATCH ()-[edge:<kind>]->(last) WHERE edge.run IS NULL AND NOT (last:Community OR last:ValueProfile)
RETURN true AS taken LIMIT 1
