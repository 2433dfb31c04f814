// The largest communities, with their members' mean scores and their most influential member.
// $limit (number = 10): rows to return.
// Bloom phrase: largest communities
// Bloom ending: MATCH (leader)-[member:MEMBER_OF]->(community) RETURN leader, member, community
MATCH (community:Community)
WITH community ORDER BY community.size DESC, community.id LIMIT $limit
CALL {
    WITH community
    MATCH (person:User)-[:MEMBER_OF]->(community)
    WITH person, person.influence AS influence ORDER BY influence DESC
    RETURN collect(person)[0] AS leader, avg(influence) AS influence, avg(person.susceptibility) AS susceptibility
}
// Only for its label, by which the names of its properties are known.
MATCH (leader:User)
RETURN community.id AS community, community.size AS size, influence AS mean_influence,
       susceptibility AS mean_susceptibility, leader.id AS leader, leader.name AS leader_name
ORDER BY size DESC, community
