"""Independent cascades: how far a set of seeds spreads, and which set spreads farthest."""
