"""Turns Python functions into machine code, for games and for the engine. Start at `program.py`."""
