// Not a constraint, which would change what their own writes may do. Skipped if they have an index.
CREATE INDEX swaygraph_index_user IF NOT EXISTS FOR (user:User) ON (user.id.raw)
