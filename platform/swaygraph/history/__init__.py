"""Ties and actions as arrays, and the exposures, samples and shards drawn from them."""
