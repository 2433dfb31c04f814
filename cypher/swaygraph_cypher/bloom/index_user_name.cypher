CREATE INDEX IF NOT EXISTS FOR (user:User) ON (user.name)
