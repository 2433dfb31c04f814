"""The published answers, for people and for other tools."""
