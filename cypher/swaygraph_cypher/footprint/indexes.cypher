SHOW INDEXES YIELD name, owningConstraint WHERE name STARTS WITH 'swaygraph_' AND owningConstraint IS NULL
RETURN name
