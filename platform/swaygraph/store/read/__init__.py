"""Reading the graph, which needs no lease."""
