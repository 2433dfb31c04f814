UNWIND range(0, size($user) - 1) AS row
MERGE (entry:Exclusion {user: $user[row]})
SET entry.since = CASE WHEN entry.state = $state THEN entry.since ELSE datetime.realtime() END
SET entry.state = $state, entry.reason = $reason[row]
