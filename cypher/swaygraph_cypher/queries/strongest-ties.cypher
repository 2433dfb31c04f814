// The ties with the highest probability in the whole graph, of those with evidence.
// $limit (number = 20): rows to return.
// Bloom phrase: strongest ties
// Bloom ending: RETURN source, tie, target
MATCH ()-[tie:INFLUENCES]->() WHERE tie.probability > 0 AND coalesce(tie.low, tie.adoptions) > 0
WITH tie ORDER BY tie.probability DESC LIMIT $limit
MATCH (source:User)-[tie]->(target:User)
RETURN source.id AS source, source.name AS source_name, target.id AS target, target.name AS target_name,
       tie.probability AS probability, tie.low AS low, tie.high AS high, tie.exposures AS exposures, tie.adoptions AS adoptions,
       tie.together AS together
ORDER BY probability DESC, source, target
