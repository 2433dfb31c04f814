"""Comparing models, and studying the data."""
