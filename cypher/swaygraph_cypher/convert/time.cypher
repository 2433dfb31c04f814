// Epoch milliseconds, by the rules for files. Cypher's own parser is quick but fails on a bad date,
// so it gets only text that is sure to be good.
CASE WHEN given IS NOT NULL THEN coalesce(CASE
    WHEN given IS :: ZONED DATETIME THEN given.epochMillis
    WHEN given IS :: LOCAL DATETIME THEN datetime({datetime: given, timezone: $attachedZone}).epochMillis
    WHEN given IS :: DATE THEN datetime({date: given, timezone: $attachedZone}).epochMillis
    WHEN given IS :: INTEGER | FLOAT OR toStringOrNull(given) =~ ' *-?\\d+([.]\\d+)?([eE][+-]?\\d+)? *' THEN <epoch>
    WHEN toStringOrNull(given) =~ '(?x) ( [1-9]\\d{3}-( (0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8]) | (0[13-9]|1[0-2])-(29|30) | (0[13578]|1[02])-31 )
                                       | 20([02468][048]|[13579][26])-02-29 )
        ([T\\x20]([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d([.]\\d{1,9})?)? (Z|[+-](0\\d|1[0-4])(:[0-5]\\d)?)?)?'
    THEN CASE WHEN given =~ '.{11}.*[Z+-].*' THEN datetime(replace(given, ' ', 'T'))
              ELSE datetime({datetime: localdatetime(replace(given, ' ', 'T')), timezone: $attachedZone}) END.epochMillis
END, <spelled_time>) END
