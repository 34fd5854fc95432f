"""Caches: `functools.cache` and `lru_cache`, and the dicts and attributes that a module or a class fills.

Constants are shared by all threads, and a simulation's heap is dropped when it ends. So in a program with
caches each thread has a copy of the constants, in which it reads and writes the fields that are filled. When
such a field is given a pointer, the heap in use until then is kept. All that is dropped, and the copy made
anew, once it has grown too large or may be unsound. `emit/barriers.py` writes the code for both.
"""

from typing import Any

from playout.compiler.runtime.primitives import (
    constants_address,
    context,
    expanded,
    new_words,
    release_heap,
    split,
)
from playout.compiler.runtime.sequences import same
from playout.native.primitives import copy_bytes, out_of_line, wrapping

_MOST_KEPT = 64 << 20  # bytes of each thread's heap


# Primitives, whose code is in `emit/caches.py`


def has_caches() -> bool:
    return False


def fills(owner: Any, name: str = "") -> Any:
    """The same object. That attribute, or else its items, may now be written to even if it is shared."""
    return owner


def threads_own(container: Any) -> Any:
    """This thread's copy of a list or dict that was made while compiling."""
    return container


def refuse_if_shared(owner: Any) -> None:
    """Refuse the game if the object is a constant, or was made by an earlier simulation."""


def require_no_twin(value: Any, sees_pythons: bool) -> None:
    """Hand over if the value holds a new object that equals only itself, and may meet Python's own.

    `sees_pythons` says that the cache began with the entries that Python's had.
    """


def require_outside_position(value: Any, reason: str) -> None:
    """Hand over if the position may come to hold the object."""


def may_change(value: Any) -> bool:
    """Whether it may hold an object of the position that play changes."""
    return True


def is_keyed_by_position() -> bool:
    """Whether `may_change` holds for the keys of a dict that the user fills."""
    return True


def only_answer(function: Any) -> Any:
    """Call a cached function with no arguments while compiling."""
    return function()


def compute(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """What a cached function gives for new arguments.

    Python's cache is asked if the function draws random numbers or does not compile, or if a result in that
    cache has been altered.
    """
    return function(*arguments, **keywords)


# The life of a thread's caches


@expanded
@wrapping
def begin_simulation() -> None:
    own = context()
    has_failed = own.request < 0  # it may have left an entry half made
    if own.is_cache_changed and (has_failed or is_keyed_by_position()):
        own.is_cache_stale = True
    if own.is_cache_stale or own.base - own.cache_start > _MOST_KEPT + own.constants_size:
        empty_caches(own.cache_start)
    own.request = own.is_cache_changed = own.is_cache_stale = 0
    own.cache_earlier, own.simulations = own.base, own.simulations + 1


@out_of_line
@wrapping
def empty_caches(top: int) -> None:
    """Drop the heap above `top`, and put a new copy of the constants there."""
    own = context()
    release_heap(top, False)
    copy_bytes(copy := new_words(own.constants_size >> 3), constants_address(), own.constants_size)
    own.cache_shift, own.base, own.cache_earlier = copy - constants_address(), own.top, own.cache_start


# A cache is only added to. Any other change to a shared object is refused.


def require_new_entry(table: Any, key: Any, value: Any) -> None:
    if (former := dict.get(table, key)) is not None and not same(former, value):
        refuse_if_shared(table)
    require_no_twin(value, True)


@expanded
def is_blank(value: Any) -> bool:
    """Whether it may stand for a value that is still to be computed."""
    return value is None or (isinstance(value, (int, float, str, tuple, list, dict, set)) and not value)


@expanded
def require_blank(owner: Any, former: Any) -> None:
    if not split(is_blank, former):
        refuse_if_shared(owner)
