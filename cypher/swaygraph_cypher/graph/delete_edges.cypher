UNWIND $edges AS edge
MATCH ()-[stale]->() WHERE id(stale) = edge
DELETE stale
