// The published edges into a page of users. -1 stands for null, which collect() would drop.
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
MATCH (user)<-[tie:INFLUENCES]-(other)
RETURN collect(id(other)) AS source, collect(node) AS target, collect(coalesce(tie.probability, -1.0)) AS probability,
       collect(coalesce(tie.low, -1.0)) AS low, collect(coalesce(tie.high, -1.0)) AS high,
       collect(coalesce(tie.delay, -1.0)) AS delay, collect(coalesce(tie.together, -1.0)) AS together,
       collect(coalesce(tie.exposures, 0)) AS exposures, collect(coalesce(tie.adoptions, 0)) AS adoptions
