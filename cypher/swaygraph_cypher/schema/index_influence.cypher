CREATE INDEX swaygraph_index_influence IF NOT EXISTS FOR (user:User) ON (user.influence)
