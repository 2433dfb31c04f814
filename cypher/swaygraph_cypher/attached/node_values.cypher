// How many nodes there are, how many have a mapped property, and some values that cannot be read.
// $missing: words for no value.  $unfit: a pattern for text to refuse.  $suspect: one for values to count.
MATCH (thing:<kind>)
WITH thing.<property>.raw AS raw, thing.<property> AS read
WITH raw, read, raw IS NULL OR (read IS NULL AND toLower(trim(coalesce(toStringOrNull(raw), '?'))) IN $missing) AS blank
WITH raw, blank, NOT blank AND (read IS NULL OR raw =~ $unfit) AS unread
RETURN count(*) AS total, count(CASE WHEN NOT blank THEN 1 END) AS present, count(CASE WHEN unread THEN 1 END) AS unread,
       count(CASE WHEN $suspect IS NOT NULL AND toStringOrNull(raw) =~ $suspect THEN 1 END) AS suspect,
       collect(DISTINCT CASE WHEN unread THEN raw END)[..8] AS examples
