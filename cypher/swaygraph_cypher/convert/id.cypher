// Each file here is an expression that turns the value `given` in an attached graph into ours, or null.
toStringOrNull(given)
