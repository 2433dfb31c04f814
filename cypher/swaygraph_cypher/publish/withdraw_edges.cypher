// Some of the published edges at these users. A hub has too many for one transaction.
UNWIND $ids AS id
MATCH (:User {id: id})-[edge:INFLUENCES|LIKELY_TO|MEMBER_OF]-()
WITH DISTINCT edge LIMIT $limit
DELETE edge
