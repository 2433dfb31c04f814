// Some of the relationships at these items. A hub has too many for one transaction.
UNWIND $ids AS id
MATCH (:Item {id: id})-[edge]-()
WITH DISTINCT edge LIMIT $limit
DELETE edge
