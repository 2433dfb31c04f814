// Setting `lock` first takes the node's write lock; without it two callers can both win.
MERGE (lease:Lease {name: 'writer'})
SET lease.lock = true
WITH lease, datetime.realtime().epochMillis AS now
WHERE lease.token IN [$token, $deadToken] OR coalesce(lease.expires, 0) < now
SET lease.token = $token, lease.expires = now + $ttl, lease.host = $host, lease.pid = $pid, lease.witness = $witness
RETURN count(lease) = 1 AS held
