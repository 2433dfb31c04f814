UNWIND range(0, size($friend) - 1) AS row
MATCH (friend) WHERE id(friend) = $friend[row]
MATCH (profile) WHERE id(profile) = $profile[row]
CREATE (friend)-[pull:PULLS]->(profile)
SET pull += $properties[row]
