// Some of the relationships at these users. A hub has too many for one transaction.
UNWIND $ids AS id
MATCH (:User {id: id})-[edge]-()
WITH DISTINCT edge LIMIT $limit
DELETE edge
