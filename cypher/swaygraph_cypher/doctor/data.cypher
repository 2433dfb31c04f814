RETURN EXISTS { MATCH (:User)-[action:ACTED_ON]->() WHERE action.at IS NOT NULL } AS dated,
       EXISTS { MATCH (user:User) WHERE EXISTS { (user)-[:ACTED_ON]->() } AND EXISTS { (user)-[:FRIEND|FOLLOWS]-() } } AS linked
