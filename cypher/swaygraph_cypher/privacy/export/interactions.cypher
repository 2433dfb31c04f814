// Those that the user made. The ones made to them are what others did.
MATCH (:User {id: $user})-[interaction:INTERACTED]->(contact:User)
RETURN contact.id AS other, interaction.at AS time, interaction.kind AS kind, interaction.item AS item
ORDER BY time, other, item
