"""The search. Start at `search/loop.py`, which calls the four phases in turn.

Textbook UCT is that file, `select.py`, `expand.py`, `simulate.py` and `backup.py` beside it, and
`selection/uct.py`, on the records of `tree/nodes.py`. On a first reading, take every flag of the `variant` to
be false, and skip the locks. Nothing else is needed to follow one simulation.

All but `driver/` is compiled to machine code. There an address is an int, 0 stands for none, a word has 8
bytes, and a failure is left in `cursor.fault` instead of being raised.

These terms are used throughout:

seat     A player's number, from 0. Scores are kept by seat, since turns need not alternate.
worker   One thread's simulation under way (`tree/state.py`).
path     The edges that this simulation has taken from the root. Each is a *step*.
cursor   The only way to the game (`contract/cursor.py`). Its *trail* has the moves from the root.
code     A move as an int. The engine compares codes, and only the game can decode them.
index    An edge's number within its node. A *place* is a move's number in the cursor's list of legal ones.
variant  The features that a search is compiled for (`search/variant.py`). Testing them costs nothing.
redrawn  A game whose moves alone do not fix a position, as with dice or secrets (`search/redrawn.py`).
"""
