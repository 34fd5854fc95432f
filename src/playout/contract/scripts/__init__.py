"""Games that are written as a loop which asks its players. Start at `script.py`."""
