UNWIND range(0, size($edge) - 1) AS row
MATCH ()-[scored:SCORED]->(score:Score) WHERE id(scored) = $edge[row]
SET score.value = $score[row]
