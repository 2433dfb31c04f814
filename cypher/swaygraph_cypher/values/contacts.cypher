// The closest contacts of a page of users in each period, the closest first: whom they turned to
// most often, then who turned to them most often, then whom they last had to do with.
// $bounds: where each period starts, and the last one ends.  $leftOut: users who do not count.
UNWIND $nodes AS node
MATCH (ego:User) WHERE id(ego) = node
CALL {
    WITH ego
    MATCH (ego)-[met:INTERACTED]-(friend:User)
    WITH ego, friend, met.at.epochMillis AS time, startNode(met) = ego AS outward
    WHERE $bounds[0] <= time < $bounds[-1] AND friend <> ego AND NOT id(friend) IN $leftOut
    WITH size([bound IN $bounds WHERE bound <= time]) - 1 AS period, friend,
         sum(toInteger(outward)) AS sent, count(*) AS total, max(time) AS latest
    WITH period, friend, sent, total ORDER BY sent DESC, total DESC, latest DESC, friend.id
    WITH period, collect([id(friend), sent, total - sent])[..$limit] AS closest
    UNWIND closest AS contact
    RETURN period, contact
}
RETURN collect(node) AS user, collect(period) AS period, collect(contact[0]) AS friend,
       collect(contact[1]) AS sent, collect(contact[2]) AS received
