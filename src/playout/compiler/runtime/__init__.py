"""Python's own types and libraries, written again in plain Python that is compiled with the game.

A function here is compiled for the kinds (the compiler's types) of its arguments, so a test such as
`isinstance` is decided while compiling and costs nothing. Where the function cannot give exactly the
interpreter's answer, it calls `interpreted` or `hand_over`. Read `primitives.py` first.

These habits recur:

- A name that ends in an underscore, such as `size_`, is the runtime's own field or method.
- `start_`, `more_` and `take_` are how a `for` statement goes through an object: see `syntax.start_loop`.
  So `__iter__` can return `iter(self)`, which uses those three and does not recurse.
- A *fixed* tuple is one whose length is known while compiling. An `@expanded` function that recurses on
  `items[1:]` unrolls it, so that each item keeps its own kind.
- `hasattr(value, "strides_")` asks whether a value is an array, without importing NumPy.
"""

import importlib
import sys

_ALWAYS = (
    *("builtins", "byte_strings", "combinatorics", "complex_numbers", "contexts", "copying", "data_classes"),
    *("dicts", "enums", "formatting", "functions", "generators", "iteration", "lists", "mapping_proxies"),
    *("mappings", "mathematics", "numeric", "packed", "queues", "random_numbers", "ranges", "sets"),
    *("cached_functions", "strings", "text", "tuples"),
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
    """Import the modules that are needed by now, and say whether any of them was new."""
    wanted = {*_ALWAYS, *(ours for library, ours in _ON_DEMAND.items() if library in sys.modules)} - _loaded
    for name in sorted(wanted):
        importlib.import_module(f"{__name__}.{name}")
    _loaded.update(wanted)
    return bool(wanted)
