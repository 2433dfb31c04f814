// A forecast's item is often one that a friend did, and a tie's counts are of a friend's actions.
MATCH (user:User {id: $user}) WHERE user.influence IS NOT NULL
RETURN user.community AS community, user.influence AS influence, user.susceptibility AS susceptibility,
       user.brought AS brought, user.networkValue AS network_value,
       COUNT { (user)-[:LIKELY_TO]->() } AS forecasts_withheld, COUNT { (user)-[:INFLUENCES]-() } AS influences_withheld
