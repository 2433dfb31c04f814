// Those that neither Neo4j nor swaygraph made. Each constraint has one, under its name.
SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' AND NOT name STARTS WITH 'swaygraph_'
RETURN name
