"""Whom to invite, and whether inviting them did anything."""
