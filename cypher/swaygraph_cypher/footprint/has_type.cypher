MATCH ()-[:<kind>]->()
RETURN true AS taken LIMIT 1
