// How many nodes there are, how many have a mapped property, and some values that cannot be read.
MATCH (thing:<kind>)
WITH thing.<property>.raw AS raw, thing.<property> AS read
WITH raw, raw IS NOT NULL AND raw <> '' AND read IS NULL AS unread
RETURN count(*) AS total, count(raw) AS present, count(CASE WHEN unread THEN 1 END) AS unread,
       collect(DISTINCT CASE WHEN unread THEN raw END)[..8] AS examples
