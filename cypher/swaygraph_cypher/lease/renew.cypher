// Runs first in every write transaction, which is abandoned unless the lease is still held.
MATCH (lease:Lease {name: 'writer'})
SET lease.lock = true
WITH lease WHERE lease.token = $token
SET lease.expires = datetime.realtime().epochMillis + $ttl
RETURN count(lease) = 1 AS held
