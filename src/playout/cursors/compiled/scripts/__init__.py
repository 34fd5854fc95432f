"""A `Script` in machine code. The heap holds its attributes alone, and `track.py` has the rest.

`steps.py` runs it, `playouts.py` answers its choices in a playout, and `roots.py` is the interpreter's side.
"""
