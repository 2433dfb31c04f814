MATCH (community:Community) WHERE NOT (community)<-[:MEMBER_OF]-()
DETACH DELETE community
