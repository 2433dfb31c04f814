MATCH (lease:Lease {name: 'writer'}) WHERE lease.token IS NOT NULL
RETURN lease.token AS token, lease.host AS host, lease.pid AS pid, lease.witness AS witness,
       lease.expires < datetime.realtime().epochMillis AS expired
