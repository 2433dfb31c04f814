MATCH (thing:<kind>)
WITH thing LIMIT $limit
DETACH DELETE thing
