// Any at all, our mark included. Only the writers' lease does not count.
RETURN EXISTS {
    MATCH (node) WHERE NOT coalesce(node:Lease AND node.name = 'writer' AND node.lock, false)
} AS found
