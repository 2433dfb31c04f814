// The times of the actions from $since on. This reads every action.
MATCH (:User)-[action:ACTED_ON|DECLINED]->(:Item)
WITH action.at.epochMillis AS time WHERE time >= $since
RETURN collect(time) AS time
