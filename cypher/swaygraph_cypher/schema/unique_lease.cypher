CREATE CONSTRAINT swaygraph_unique_lease IF NOT EXISTS FOR (lease:Lease) REQUIRE lease.name IS UNIQUE
