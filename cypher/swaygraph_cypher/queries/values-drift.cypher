// Where the values of the largest communities are heading, and the friends' part in that.
// $limit (number = 10): communities to return.
MATCH (:User)-[:HAS_VALUES]->(profile:ValueProfile) WHERE profile.forecast AND profile.community IS NOT NULL
WITH profile.community AS community, collect(profile) AS profiles
WITH community, profiles, size(profiles) AS people ORDER BY people DESC, community LIMIT $limit
UNWIND profiles AS member
UNWIND [key IN keys(member) WHERE key STARTS WITH 'value_' | substring(key, 6)] AS dimension
WITH community, people, dimension, count(*) AS members, avg(member['value_' + dimension]) AS forecast,
     avg(member['change_' + dimension]) AS drift, avg(member['pull_' + dimension]) AS pull
RETURN community, dimension, members, forecast - drift AS latest, forecast, drift, pull
ORDER BY people DESC, community, dimension
