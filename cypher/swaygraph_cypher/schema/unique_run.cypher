CREATE CONSTRAINT swaygraph_unique_run IF NOT EXISTS FOR (run:Run) REQUIRE run.id IS UNIQUE
