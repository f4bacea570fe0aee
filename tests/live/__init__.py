"""Scenarios against a real cluster. `tests/live/run` runs them."""
