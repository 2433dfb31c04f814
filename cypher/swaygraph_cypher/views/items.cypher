// Of a page of items, those that have a turnout or forecasts, and are open as in queries/forecasts.
UNWIND $nodes AS node
MATCH (thing:Item) WHERE id(thing) = node
WITH thing, COUNT { (thing)<-[:LIKELY_TO]-() } AS forecasts
WHERE (forecasts > 0 OR thing.expected IS NOT NULL)
  AND coalesce(thing.closesAt.epochMillis, CASE WHEN toLower(toStringOrNull(thing.kind)) = 'venue' THEN null ELSE thing.startsAt.epochMillis END, $present + 1) > $present
RETURN collect([
    thing.id, thing.name, thing.category, toLower(toStringOrNull(thing.kind)), thing.startsAt.epochMillis,
    thing.expected, thing.expectedLow, thing.expectedHigh, thing.wordOfMouth, forecasts
]) AS rows
