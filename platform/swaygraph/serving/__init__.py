"""Answers about particular pairs, items and groups, worked out when asked."""
