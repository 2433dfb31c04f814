CREATE INDEX swaygraph_index_item IF NOT EXISTS FOR (item:Item) ON (item.id.raw)
