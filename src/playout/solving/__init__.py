"""Solves small games for two seats, and measures how far any player is from a solution."""
