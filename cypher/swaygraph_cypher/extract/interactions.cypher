// The invitations that a page of users sent and, with $all, their other interactions too.
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
MATCH (user)-[interaction:INTERACTED]->(other)
WITH node, other, interaction.at.epochMillis AS time, coalesce(interaction.item, '') AS item
WHERE time IS NOT NULL AND ($all OR item <> '')
RETURN collect(node) AS user, collect(id(other)) AS other, collect(time) AS time, collect(item) AS item
