"""The four phases of a simulation. Start at `loop.py`."""
