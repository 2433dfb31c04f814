"""Scoring every candidate pair, as tasks that each take a shard of the users."""
