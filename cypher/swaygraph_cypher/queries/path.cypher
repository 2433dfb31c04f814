// The strongest chain of influence from one user to another, however long: a row per tie.
// $a (user): where the chain starts.
// $b (user): where it ends.
// Cypher cannot search by weight, so swaygraph.store.read.chains first finds the chain's $nodes.
// Bloom ending: RETURN source, tie, target
UNWIND range(1, size($nodes) - 1) AS step
MATCH (source) WHERE id(source) = $nodes[step - 1]
MATCH (source)-[tie:INFLUENCES]->(target) WHERE id(target) = $nodes[step]
WITH tie ORDER BY step
WITH collect(tie) AS ties
UNWIND range(1, size(ties)) AS step
WITH ties, step, ties[step - 1] AS tie
MATCH (source:User)-[tie]->(target:User)
RETURN step, source.id AS source, source.name AS source_name, target.id AS target, target.name AS target_name,
       tie.probability AS probability, reduce(strength = 1.0, tie IN ties[..step] | strength * tie.probability) AS strength,
       coalesce(tie.low, tie.adoptions) > 0 AS evidence
ORDER BY step
