"""The search. Start at `search/loop.py`, which calls the four phases in turn."""
