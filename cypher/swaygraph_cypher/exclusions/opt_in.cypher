UNWIND $user AS id
MATCH (entry:Exclusion {user: id, state: 'opted-out'})
SET entry.state = entry.nextState, entry.reason = entry.nextReason, entry.since = datetime.realtime()
REMOVE entry.nextState, entry.nextReason
WITH entry WHERE entry.state IS NULL
DELETE entry
