MATCH (entry:Exclusion)
RETURN entry.user AS user, entry.state AS state, entry.reason AS reason, entry.since.epochMillis AS since
ORDER BY user
