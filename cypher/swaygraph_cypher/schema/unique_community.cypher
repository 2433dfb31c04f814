CREATE CONSTRAINT swaygraph_unique_community IF NOT EXISTS FOR (community:Community) REQUIRE community.id IS UNIQUE
