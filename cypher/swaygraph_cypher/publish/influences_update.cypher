UNWIND range(0, size($edge) - 1) AS row
MATCH ()-[tie:INFLUENCES]->() WHERE id(tie) = $edge[row]
SET tie.probability = $probability[row], tie.low = $low[row], tie.high = $high[row], tie.delay = $delay[row],
    tie.together = $together[row], tie.exposures = $exposures[row], tie.adoptions = $adoptions[row], tie.run = $run
