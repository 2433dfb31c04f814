// Bloom needs a full-text index to search in any letter case.
CREATE FULLTEXT INDEX swaygraph_search_user_name IF NOT EXISTS FOR (user:User) ON EACH [user.name]
