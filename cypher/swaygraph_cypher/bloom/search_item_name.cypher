// Bloom needs a full-text index to search in any letter case.
CREATE FULLTEXT INDEX swaygraph_search_item_name IF NOT EXISTS FOR (item:Item) ON EACH [item.name]
