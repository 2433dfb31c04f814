"""Files of every kind, as sheets of unchecked cells."""
