CASE WHEN abs(toFloatOrNull(given[0])) <= 90 AND abs(toFloatOrNull(given[1])) <= 180
     THEN point({latitude: toFloat(given[0]), longitude: toFloat(given[1])}) END
