UNWIND range(0, size($user) - 1) AS row
MATCH (user) WHERE id(user) = $user[row]
MATCH (other) WHERE id(other) = $other[row]
CREATE (user)<-[:INFLUENCES {
    probability: $probability[row], low: $low[row], high: $high[row], delay: $delay[row],
    together: $together[row], exposures: $exposures[row], adoptions: $adoptions[row], run: $run
}]-(other)
