UNWIND $users AS node
MATCH (user) WHERE id(user) = node
MATCH (user)-[forecast:LIKELY_TO]->(other)
RETURN collect(node) AS user, collect(id(other)) AS other, collect(id(forecast)) AS edge,
       collect(coalesce(forecast.probability, $missing)) AS probability,
       collect(coalesce(forecast.until.epochMillis, $missing)) AS until
