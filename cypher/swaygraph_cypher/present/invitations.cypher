// The invitations to some items: those that $users got or, with $outward, that anyone got.
CALL {
    UNWIND $users AS id
    MATCH (guest:User {id: id})<-[invitation:INTERACTED]-(sender:User)
    RETURN sender, guest, invitation
  UNION ALL
    UNWIND CASE WHEN $outward THEN [1] ELSE [] END AS once
    MATCH (sender:User)-[invitation:INTERACTED]->(guest:User)
    RETURN sender, guest, invitation
}
WITH sender, guest, invitation WHERE invitation.item IN $items
WITH sender.id AS user, guest.id AS other, invitation.item AS item, invitation.at.epochMillis AS time
WHERE user IS NOT NULL AND other IS NOT NULL AND time IS NOT NULL
  AND NOT EXISTS { MATCH (entry:Exclusion) WHERE entry.user IN [user, other] AND entry.state IN $leftOut }
RETURN collect(user) AS user, collect(other) AS other, collect(item) AS item, collect(time) AS time
