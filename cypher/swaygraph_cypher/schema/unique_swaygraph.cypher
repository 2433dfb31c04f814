CREATE CONSTRAINT swaygraph_unique_swaygraph IF NOT EXISTS FOR (swaygraph:Swaygraph) REQUIRE swaygraph.name IS UNIQUE
