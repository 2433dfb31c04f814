UNWIND $nodes AS node
MATCH (item) WHERE id(item) = node
MATCH (item)<-[forecast:LIKELY_TO]-()
WITH forecast LIMIT $limit
DELETE forecast
