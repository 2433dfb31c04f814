// As node_values, for the relationships that users have.
MATCH (:User)-[thing:<kind>]->(:<end>)
WITH thing.<property>.raw AS raw, thing.<property> AS read
WITH raw, read, raw IS NULL OR (read IS NULL AND toLower(trim(coalesce(toStringOrNull(raw), '?'))) IN $missing) AS blank
WITH raw, blank, NOT blank AND (read IS NULL OR raw =~ $unfit) AS unread
RETURN count(*) AS total, count(CASE WHEN NOT blank THEN 1 END) AS present, count(CASE WHEN unread THEN 1 END) AS unread,
       count(CASE WHEN $suspect IS NOT NULL AND toStringOrNull(raw) =~ $suspect THEN 1 END) AS suspect,
       collect(DISTINCT CASE WHEN unread THEN raw END)[..8] AS examples
