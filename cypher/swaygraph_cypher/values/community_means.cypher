// The mean score of each community in each period and dimension.
MATCH (:User)-[:HAS_VALUES]->(profile:ValueProfile) WHERE profile.community IS NOT NULL
WITH profile, profile.community AS community, profile.period.epochMillis AS period, profile.forecast AS forecast
UNWIND [key IN keys(profile) WHERE key STARTS WITH 'value_'] AS key
WITH community, key, period, forecast, count(*) AS members, avg(profile[key]) AS value
RETURN community, substring(key, 6) AS dimension, period, forecast, members, value
ORDER BY community, dimension, period
