"""The scheduler: when a night is due, which files it loads, and what it remembers."""
