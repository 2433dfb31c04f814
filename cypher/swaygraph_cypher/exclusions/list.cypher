MATCH (entry:Exclusion)
RETURN entry.user AS user, entry.state AS state, entry.reason AS reason, entry.since.epochMillis AS since,
       entry.nextState AS next_state, entry.nextReason AS next_reason
ORDER BY user
