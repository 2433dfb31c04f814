"""Loading and correcting the input."""
