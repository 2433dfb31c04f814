// Each parameter is a column. One that is null was not in the file, and its stored values stay.
UNWIND range(0, size($user) - 1) AS row
MATCH (user) WHERE id(user) = $user[row]
MATCH (friend) WHERE id(friend) = $friend[row]
MERGE (user)-[tie:FRIEND]->(friend)
SET
    tie.since = CASE WHEN $since IS NULL THEN tie.since WHEN $since[row] IS NOT NULL THEN datetime({epochMillis: $since[row]}) END,
    tie.until = CASE WHEN $until IS NULL THEN tie.until WHEN $until[row] IS NOT NULL THEN datetime({epochMillis: $until[row]}) END
