MATCH (lease:Lease {name: 'writer'}) WHERE lease.token IS NOT NULL
RETURN lease.token AS token, lease.host AS host, lease.pid AS pid, lease.born AS born
