// The strongest ties with evidence that lead from one community into another.
// $limit (number = 20): rows to return.
// Bloom phrase: bridges between communities
// Bloom ending: RETURN source, tie, target
MATCH (source:User)-[tie:INFLUENCES]->(target:User)
WHERE tie.probability > 0 AND coalesce(tie.low, tie.adoptions) > 0 AND source.community <> target.community
WITH source, tie, target ORDER BY tie.probability DESC LIMIT $limit
RETURN source.id AS source, source.name AS source_name, source.community AS source_community,
       target.id AS target, target.name AS target_name, target.community AS target_community, tie.probability AS probability
ORDER BY probability DESC, source, target
