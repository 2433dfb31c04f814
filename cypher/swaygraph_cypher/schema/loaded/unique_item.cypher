CREATE CONSTRAINT swaygraph_unique_item IF NOT EXISTS FOR (item:Item) REQUIRE item.id IS UNIQUE
