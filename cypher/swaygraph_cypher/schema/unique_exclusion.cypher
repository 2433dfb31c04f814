CREATE CONSTRAINT swaygraph_unique_exclusion IF NOT EXISTS FOR (exclusion:Exclusion) REQUIRE exclusion.user IS UNIQUE
