"""Sheets as typed tables, and what is wrong with any of their rows."""
