CREATE INDEX swaygraph_index_user_name IF NOT EXISTS FOR (user:User) ON (user.name)
