"""Sway: one additive hazard for forecasts, tie probabilities and explanations."""
