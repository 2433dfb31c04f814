LET number = toFloatOrNull(given)
RETURN CASE WHEN abs(number) <= 1e300 THEN number END
