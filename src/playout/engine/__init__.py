"""The search. Start at `loop.py`, which calls the four phases in turn."""
