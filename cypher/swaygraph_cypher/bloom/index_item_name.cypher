CREATE INDEX swaygraph_index_item_name IF NOT EXISTS FOR (item:Item) ON (item.name)
