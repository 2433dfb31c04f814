"""Writing results onto the graph, and taking them off again."""
