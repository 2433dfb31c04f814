// Of the chains of influence with the fewest ties between two users, the strongest.
// $a (user): where the chain starts.
// $b (user): where it ends.
// Bloom phrase: path from $a to $b
// Bloom ending: RETURN source, tie, target
MATCH (first:User {id: $a}), (last:User {id: $b}) WHERE first <> last
MATCH chain = allShortestPaths((first)-[:INFLUENCES*]->(last))
WHERE all(tie IN relationships(chain) WHERE tie.probability > 0)
WITH relationships(chain) AS ties
ORDER BY reduce(strength = 1.0, tie IN ties | strength * tie.probability) DESC LIMIT 1
UNWIND range(1, size(ties)) AS step
WITH ties, step, ties[step - 1] AS tie
MATCH (source:User)-[tie:INFLUENCES]->(target:User)
RETURN step, source.id AS source, source.name AS source_name, target.id AS target, target.name AS target_name,
       tie.probability AS probability, reduce(strength = 1.0, tie IN ties[..step] | strength * tie.probability) AS strength,
       coalesce(tie.low, tie.adoptions) > 0 AS evidence
ORDER BY step
