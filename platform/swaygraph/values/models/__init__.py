"""Models of how a person's values change."""
