// The ties out of some users that are stronger than $floor, as [user, others, costs].
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
MATCH (user)-[tie:INFLUENCES]->(other) WHERE tie.probability > $floor
WITH node, collect(id(other)) AS others, collect(-log(tie.probability)) AS costs
RETURN collect([node, others, costs]) AS ties
