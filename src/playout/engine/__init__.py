"""The search. Start at `search/loop.py`, which calls the four phases in turn.

All but `driver/` is compiled to machine code. There an address is an int, 0 stands for none, and a failure is
left in `cursor.fault` instead of being raised. The cursor (`contract/cursor.py`) is the way to the game.
"""
