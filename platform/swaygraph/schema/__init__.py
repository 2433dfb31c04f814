"""The input tables, and what they are called in a user's own graph."""
