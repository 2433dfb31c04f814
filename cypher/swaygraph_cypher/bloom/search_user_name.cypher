// Bloom needs a full-text index to search in any letter case.
CREATE FULLTEXT INDEX IF NOT EXISTS FOR (user:User) ON EACH [user.name]
