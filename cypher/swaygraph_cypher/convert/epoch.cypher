// With no unit set, a number's size tells it, for the years 1973 to 2286.
// That leaves 20240501 and 0 unread here, where a guess would put them in 1970.
LET number = toFloat(given)
LET millis = number * coalesce($attachedUnit, CASE
    WHEN 1e8 <= number < 1e10 THEN 1e3
    WHEN 1e11 <= number < 1e13 THEN 1.0
    WHEN 1e14 <= number < 1e16 THEN 1e-3
    WHEN 1e17 <= number < 1e19 THEN 1e-6
END)
RETURN CASE WHEN millis >= -62135596800000 AND millis < 253402300800000 THEN toInteger(floor(millis + 1e-3)) END
