// Only ours: one of theirs may have failed, or take hours.
SHOW INDEXES YIELD name, state, labelsOrTypes, properties WHERE name STARTS WITH 'swaygraph_' AND state <> 'ONLINE'
RETURN name, state = 'FAILED' AS failed, labelsOrTypes[0] + '.' + properties[0] AS property
