MATCH (lease:Lease {name: 'writer'})
SET lease.lock = true
WITH lease WHERE lease.token = $token
REMOVE lease.token, lease.expires, lease.host, lease.pid, lease.witness
