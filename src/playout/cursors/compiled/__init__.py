"""Makes a compiled game into a cursor. Start at `rules.py`; `entry.py` has the cursor's calls."""
