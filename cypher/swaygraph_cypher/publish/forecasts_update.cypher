UNWIND range(0, size($edge) - 1) AS row
MATCH ()-[forecast:LIKELY_TO]->() WHERE id(forecast) = $edge[row]
SET forecast.probability = $probability[row], forecast.until = datetime({epochMillis: $until[row]}), forecast.run = $run
