"""The core of swaygraph: histories, the graph store, models and their evaluation."""
