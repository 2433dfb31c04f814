"""The quality gate: reasons not to publish a run, so that yesterday's answers stay.

Each check allows a wide margin and, on top of it, for chance. It is there to stop a broken run,
not to choose between sound ones.
"""
