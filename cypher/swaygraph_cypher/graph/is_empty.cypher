RETURN NOT EXISTS { MATCH (node) WHERE NOT (node:Lease OR node:Swaygraph) } AS empty
