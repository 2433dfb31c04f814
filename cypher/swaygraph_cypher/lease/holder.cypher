MATCH (lease:Lease {name: 'writer'}) WHERE lease.expires >= datetime.realtime().epochMillis
RETURN lease.token AS token, lease.host AS host, lease.pid AS pid, lease.witness AS witness
