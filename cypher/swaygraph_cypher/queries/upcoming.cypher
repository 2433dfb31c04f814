// The open events, soonest first, with the further adopters that the last refresh expected.
// $limit (number = 100): rows to return.
// $present is the time, in epoch milliseconds, by which an item counts as closed.
// Bloom phrase: upcoming events
// Bloom ending: RETURN thing
MATCH (thing:Item) WHERE thing.expected IS NOT NULL
  AND coalesce(thing.closesAt.epochMillis, thing.startsAt.epochMillis, $present + 1) > $present
WITH thing ORDER BY thing.startsAt.epochMillis, thing.id LIMIT $limit
RETURN thing.id AS item, thing.name AS name, thing.startsAt AS starts_at, thing.expected AS expected,
       thing.expectedLow AS low, thing.expectedHigh AS high, thing.capacity AS capacity
