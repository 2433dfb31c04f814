// The interactions that a page of users began, one list per column.
UNWIND $nodes AS node
MATCH (user) WHERE id(user) = node
MATCH (user)-[interaction:INTERACTED]->(other)
RETURN collect(id(interaction)) AS edge, collect(node) AS user, collect(id(other)) AS other,
       collect(interaction.at.epochMillis) AS time, collect(coalesce(interaction.kind, '')) AS kind,
       collect(coalesce(interaction.item, '')) AS item
