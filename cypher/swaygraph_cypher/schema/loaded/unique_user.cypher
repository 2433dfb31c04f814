CREATE CONSTRAINT swaygraph_unique_user IF NOT EXISTS FOR (user:User) REQUIRE user.id IS UNIQUE
