toFloatOrNull(given)
