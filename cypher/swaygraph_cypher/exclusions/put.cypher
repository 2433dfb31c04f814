// Without a setup the next publish is exact, so nothing of theirs lingers in others' numbers.
OPTIONAL MATCH (run:Run) WHERE $state <> 'flagged'
REMOVE run.setup
WITH count(*) AS runs
// A person's own request outranks the operator's choice, which waits behind it for an opt-in.
UNWIND range(0, size($user) - 1) AS row
MERGE (entry:Exclusion {user: $user[row]})
WITH entry, row, coalesce(entry.state IN $requests, false) AS requested
WITH entry, row, requested, CASE
    WHEN $state IN $requests AND entry.state IN $choices THEN [entry.state, entry.reason]
    WHEN requested AND $state IN $choices THEN [$state, $reason[row]]
    ELSE [entry.nextState, entry.nextReason]
END AS waiting
SET entry.nextState = waiting[0], entry.nextReason = waiting[1]
WITH entry, row, requested WHERE NOT requested OR $state = 'erased'
SET entry.since = CASE WHEN entry.state = $state THEN entry.since ELSE datetime({epochMillis: $since[row]}) END
SET entry.state = $state, entry.reason = $reason[row]
