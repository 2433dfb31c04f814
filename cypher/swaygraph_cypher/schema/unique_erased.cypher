CREATE CONSTRAINT swaygraph_unique_erased IF NOT EXISTS FOR (erased:Erased) REQUIRE erased.hash IS UNIQUE
