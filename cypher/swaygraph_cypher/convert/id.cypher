// JavaScript clients store every number as a float. Past 2^53 one no longer says which integer was meant.
CASE WHEN given IS :: FLOAT NOT NULL
     THEN CASE WHEN given = floor(given) AND abs(given) <= 9007199254740992 THEN toString(toInteger(given)) END
     WHEN NOT trim(toStringOrNull(given)) IN ['', '\\N'] THEN toStringOrNull(given) END
