// One user's values in each period, and their forecast for the next.
// $user (user): whose values to list.
MATCH (:User {id: $user})-[:HAS_VALUES]->(profile:ValueProfile)
UNWIND [key IN keys(profile) WHERE key STARTS WITH 'value_'] AS key
RETURN substring(key, 6) AS dimension, profile.period AS period, profile[key] AS value, profile.forecast AS forecast
ORDER BY dimension, period
