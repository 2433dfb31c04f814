// The others' sizes no longer count members who have been withdrawn.
MATCH (community:Community)
WITH community, COUNT { (community)<-[:MEMBER_OF]-() } AS members
SET community.size = members
WITH community, members WHERE members = 0
DETACH DELETE community
