// Epoch milliseconds. With no unit set, a number's size tells it, for the years 1973 to 2286.
// That leaves 20240501 and 0 unread, where a guess would put them in 1970.
CASE
    WHEN given IS NULL THEN null
    WHEN given IS :: ZONED DATETIME THEN given.epochMillis
    WHEN given IS :: LOCAL DATETIME THEN datetime({datetime: given, timezone: $attachedZone}).epochMillis
    WHEN given IS :: DATE THEN datetime({date: given, timezone: $attachedZone}).epochMillis
    WHEN given IS :: INTEGER | FLOAT OR toStringOrNull(given) =~ '-?[0-9]+([.][0-9]+)?' THEN
        [number IN [toFloat(given)] | toInteger(round(number * coalesce($attachedUnit, CASE
            WHEN 1e8 <= number < 1e10 THEN 1e3
            WHEN 1e11 <= number < 1e13 THEN 1.0
            WHEN 1e14 <= number < 1e16 THEN 1e-3
            WHEN 1e17 <= number < 1e19 THEN 1e-6
        END)))][0]
    WHEN toStringOrNull(given) =~ '[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.]+)?' THEN
        datetime({datetime: localdatetime(replace(given, ' ', 'T')), timezone: $attachedZone}).epochMillis
    WHEN toStringOrNull(given) =~ '[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:.]+ ?(Z|[+-][0-9:]+)' THEN
        datetime(left(given, 10) + 'T' + replace(substring(given, 11), ' ', '')).epochMillis
END
