// Each parameter is a column. One that is null was not in the file, and its stored values stay.
UNWIND range(0, size($follower) - 1) AS row
MATCH (follower) WHERE id(follower) = $follower[row]
MATCH (followee) WHERE id(followee) = $followee[row]
MERGE (follower)-[tie:FOLLOWS]->(followee)
SET
    tie.since = CASE WHEN $since IS NULL THEN tie.since WHEN $since[row] IS NOT NULL THEN datetime({epochMillis: $since[row]}) END,
    tie.until = CASE WHEN $until IS NULL THEN tie.until WHEN $until[row] IS NOT NULL THEN datetime({epochMillis: $until[row]}) END
