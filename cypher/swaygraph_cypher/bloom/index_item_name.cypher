CREATE INDEX IF NOT EXISTS FOR (item:Item) ON (item.name)
