"""Matches between two players, and what their results mean."""
