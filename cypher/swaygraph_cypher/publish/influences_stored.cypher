// collect() drops nulls, so $missing stands in for them.
UNWIND $users AS node
MATCH (user) WHERE id(user) = node
MATCH (user)<-[tie:INFLUENCES]-(other)
RETURN collect(node) AS user, collect(id(other)) AS other, collect(id(tie)) AS edge,
       collect(coalesce(tie.probability, $missing)) AS probability, collect(coalesce(tie.low, $missing)) AS low,
       collect(coalesce(tie.high, $missing)) AS high, collect(coalesce(tie.delay, $missing)) AS delay,
       collect(coalesce(tie.together, $missing)) AS together, collect(coalesce(tie.exposures, $missing)) AS exposures,
       collect(coalesce(tie.adoptions, $missing)) AS adoptions
