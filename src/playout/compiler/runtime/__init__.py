"""Python's own types and libraries, written again in plain Python that is compiled with the game.

A function here sees kinds, so a test such as `isinstance` costs nothing once the kind is known. Where it
cannot give exactly the interpreter's answer, it calls `interpreted` or `hand_over`.
"""

import importlib
import sys

_ALWAYS = (
    *("builtins", "byte_strings", "combinatorics", "complex_numbers", "contexts", "copying", "data_classes"),
    *("dicts", "enums", "formatting", "functions", "generators", "iteration", "lists", "mapping_proxies"),
    *("mappings", "mathematics", "numeric", "packed", "queues", "random_numbers", "ranges", "sets"),
    *("strings", "text", "tuples"),
)
# Each is loaded once the program has imported the library that it stands in for.
_ON_DEMAND = {
    "fractions": "rationals",
    "numpy": "arrays.members",
    "numpy.random": "arrays.draws",
    "queue": "thread_queues",
    "statistics": "averages",
}
_loaded: set[str] = set()


def load_replacements() -> bool:
    """Whether there were any more to load."""
    wanted = {*_ALWAYS, *(ours for library, ours in _ON_DEMAND.items() if library in sys.modules)} - _loaded
    for name in sorted(wanted):
        importlib.import_module(f"{__name__}.{name}")
    _loaded.update(wanted)
    return bool(wanted)
