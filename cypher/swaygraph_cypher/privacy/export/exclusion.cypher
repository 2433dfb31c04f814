MATCH (entry:Exclusion {user: $user})
RETURN entry.state AS state, entry.reason AS reason, entry.since AS since
