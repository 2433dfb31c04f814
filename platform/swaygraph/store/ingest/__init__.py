"""Adding, comparing and removing input rows."""
