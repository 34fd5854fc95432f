"""What the runtime library asks of the compiler, and how it says what it stands in for.

The compiler writes the code for each primitive itself, mostly in `emit/intrinsics.py` and `emit/heap.py`.
The bodies here run only in the interpreter, and those that call `_native` have no meaning there.
"""

import enum
from collections.abc import Callable
from typing import Annotated, Any, NoReturn, TypeVar

from playout.compiler.runtime.thread_state import Context
from playout.contract.objects.anatomy import attributes
from playout.contract.values import after_name as after_name

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)
# If such a parameter is given a constant, the function is compiled anew for that value.
Fixed = Annotated[Any, "fixed"]
MISSING = NotImplemented  # stands for an argument that was left out, or an attribute that is not there
IMPLEMENTATIONS: dict[type, type] = {}
REPLACEMENTS: dict[Any, Callable[..., Any]] = {}
DICE_WORDS = 640  # the size of one random generator's state, in words of 8 bytes
MOST_DICE = 16  # random generators in one program


class Asking(enum.Enum):
    """The playout's questions between two moves; see `emit/sharing.py`."""

    NOTHING, IS_OVER, PLAYER, MOVES = range(4)


class Keywords:
    """The class of keyword arguments whose names are known."""


def implements(*classes: type) -> Callable[[C], C]:
    """In compiled code, the decorated class supplies the methods and fields of these classes."""

    def register(replacement: C) -> C:
        IMPLEMENTATIONS.update(dict.fromkeys(classes, replacement))
        return replacement

    return register


def replaces(*originals: Any) -> Callable[[F], F]:
    """In compiled code, a call of any of the originals goes to the decorated function."""

    def register(function: F) -> F:
        REPLACEMENTS.update(dict.fromkeys(originals, function))
        return function

    return register


def expanded(function: F) -> F:
    """Compile the body into each caller. Its constants stay known, and what it makes may go on the stack."""
    function.is_expanded = True  # type: ignore[attr-defined]
    return function


def by_member(function: F) -> F:
    """If the first argument may be of several kinds, compile the function once for each of them."""
    function.is_by_member = True  # type: ignore[attr-defined]
    return function


class Loop:
    """The class of what a `for` statement keeps: the thing it goes through, and how far it has got."""

    source: Any
    cursor: Any

    def at_(self, cursor: Any) -> "Loop":
        """The same loop with another cursor."""
        return _native()  # type: ignore[no-any-return]


def _native() -> Any:
    raise TypeError("this runs in compiled code only")


def is_native() -> bool:
    """True in compiled code, and False in the interpreter."""
    return False


def context() -> Context:
    return _native()  # type: ignore[no-any-return]


def hand_over(reason: str = "") -> NoReturn:
    """Leave the simulation to the interpreter.

    A reason names a feature that does not compile, and is reported to the user. None is given where Python
    is expected to raise an error, or where only rare values lead here.
    """
    raise ValueError("the rules have broken their contract")


def over_limit(reason: str) -> NoReturn:
    """Hand over because the game has gone beyond a limit of compiled code."""
    hand_over(reason)


def overflow(reason: str) -> NoReturn:
    """Hand over because a value does not fit. After a trial run that does so, the next build makes room."""
    hand_over(reason)


def flag(name: str) -> None:
    """Set a named flag while compiling. `is_flagged` is then true throughout the program."""


def is_flagged(name: str) -> bool:
    return False


def interpreted(function: Any, *arguments: Any, **keywords: Any) -> Any:
    """Call a function in the interpreter."""
    return function(*arguments, **keywords)


def rarely_interpreted(when: str, function: Any, *arguments: Any) -> Any:
    """As `interpreted`, with a sentence that tells the user which arguments lead here."""
    return function(*arguments)


def static(function: Callable[..., Any], *constants: Any) -> Any:
    """Call a function while compiling. An argument that is no constant is given as its kind."""
    return function(*constants)


def is_constant(value: Any) -> bool:
    """Whether the value is known while compiling."""
    return False


def is_fixed(value: Any) -> bool:
    """Whether it is a tuple whose length and kinds of items are known."""
    return False


def is_object(value: Any) -> bool:
    """Whether it is sure to be None, or a reference with an identity."""
    return _native()  # type: ignore[no-any-return]


def is_derived(value: Any) -> bool:
    """Whether its class derives from int, float or str, and it is held as its `_value_`. No Enum is."""
    return False


def is_opaque(value: Any) -> bool:
    """Whether it is an object that stays in the interpreter, which compiled code can only pass around."""
    return False


def is_caller_checked() -> bool:
    """Whether the function into which this one is expanded keeps Python's checks: it is not `@wrapping`."""
    return True


def wraps_ints() -> bool:
    """Whether the program is the engine, in which nothing is checked."""
    return False


def names_of(keywords: Any) -> Any:
    """The names in a `Keywords`, as a constant tuple."""
    return _native()


def values_of(keywords: Any) -> Any:
    return _native()


def with_keyword(keywords: Any, name: str, value: Any) -> Any:
    """A `Keywords` with one more entry."""
    return _native()


def split(function: Callable[..., Any], value: Any, /, *rest: Any, **keywords: Any) -> Any:
    """Branch on the kind that the value has as the code runs, and call the function in each branch."""
    return function(value, *rest, **keywords)


def changing(value: Any) -> Any:
    """The same value, no longer known as a constant."""
    return value


def note_draw(generator: Any) -> int:
    """Record that the code draws from a random generator, and return that generator's number."""
    return _native()  # type: ignore[no-any-return]


def may_draw() -> bool:
    """Whether any code in the program draws random numbers."""
    return _native()  # type: ignore[no-any-return]


def ask(question: Asking, function: Callable[[Any], Any], game: Any) -> Any:
    """`function(game)`, as one of a playout's questions. They are put in the order of `Asking`."""
    return function(game)


def forget_answers() -> None:
    """Drop what `ask` has kept, and end a question that has failed."""


def number_of_class(value: Any) -> int:
    """A number for its class, with what else is fixed of it: a closure's code, or an array's type."""
    return _native()  # type: ignore[no-any-return]


def number_of_constant(value: Any) -> int:
    """A number that no other constant of the program has."""
    return _native()  # type: ignore[no-any-return]


def per_member(function: Callable[[Any], Any], member: Any) -> Any:
    """`function(member)` for a member of an Enum, from a table that is made while compiling."""
    return function(member)


# Memory


def new(cls: Any) -> Any:
    """An object with no fields set."""
    return _native()


def new_buffer(count: int, dtype: Any = None) -> Any:
    """Room for items, which is indexed with no checks."""
    return _native()


def buffer_like(buffer: Any, count: int) -> Any:
    """A new buffer for the same kind of items."""
    return _native()


def buffer_after(buffer: Any, count: int) -> Any:
    """The same buffer without its first `count` items."""
    return _native()


def move_items(target: Any, to: int, source: Any, start: int, count: int) -> None:
    """Copy items between two buffers of one kind, which may overlap."""
    _native()


def new_words(count: int) -> int:
    """The address of raw memory on the heap."""
    return _native()  # type: ignore[no-any-return]


def store_raw(address: int, index: int, number: Any) -> None:
    _native()


def release_heap(top: int, if_used: bool) -> None:
    """Free the heap above `top`. With `if_used`, only if this function or one that it calls allocates."""


def group(cls: Any, tag: Any = None, /, **items: Any) -> Any:
    """An immutable value of that class, held as its items and not on the heap. `tag` is part of its kind."""
    return _native()


def as_tuple(cls: Any, *parts: Any) -> Any:
    """Join some fixed tuples into one of class `cls`."""
    return _native()


def position_at(address: int) -> Any:
    """The game object at that address."""
    return _native()


def constants_address() -> int:
    return _native()  # type: ignore[no-any-return]


def holds_references(value: Any) -> bool:
    """Whether a value, or an item of a buffer, may point to an object."""
    return _native()  # type: ignore[no-any-return]


def holds_pairs(value: Any) -> bool:
    """Whether a value, or an item of a buffer, may be a pair of ints, and is else None, an int or a str."""
    return _native()  # type: ignore[no-any-return]


def clone(value: Any, deep: bool = False) -> Any:
    """A shallow copy of an object. `deep` is for a flat object, whose bytes include all that it holds."""
    return _native()


def is_flat(value: Any) -> bool:
    """Whether the object is part of a flat position: one block of bytes whose size never changes."""
    return False


def size_of(value: Any) -> int:
    """The size in bytes of an object in a flat position."""
    return _native()  # type: ignore[no-any-return]


def word_of(value: Any) -> int:
    """The bits of a reference, a float, a str or a member of an Enum."""
    return _native()  # type: ignore[no-any-return]


def from_word(example: Any, word: int) -> Any:
    """The reverse of `word_of`. The result has the kind of `example`."""
    return _native()


def is_in_constants(value: Any) -> bool:
    """Whether the object is shared and read-only, as a module's table is."""
    return False


def is_fixture(value: Any) -> bool:
    """Whether the object or buffer is a part of the position that lies apart, since play never changes it."""
    return False


def fold_fields(function: Callable[..., int], state: int, value: Any, extra: Any, named: bool = True) -> int:
    """`state = function(attribute, state, extra)` for each attribute of an object, in the order of names."""
    for name, item in sorted(attributes(value).items()):
        state = function(item, after_name(state, name) if named else state, extra)
    return state


def copy_attributes(target: Any, source: Any) -> None:
    """As `target.__dict__.update(source.__dict__)` does."""
    _native()


def own_attribute(owner: Any, name: Any) -> Any:
    """As `owner.__dict__.get(name, MISSING)` does."""
    return _native()


def set_own_attribute(owner: Any, name: Any, value: Any) -> None:
    _native()


def delete_own_attribute(owner: Any, name: Any) -> None:
    """The object must have the attribute."""
    _native()


def same_attributes(same: Callable[[Any, Any], bool], left: Any, right: Any) -> bool:
    """Whether two objects have the same attributes, with values for which `same` is true."""
    return _native()  # type: ignore[no-any-return]


def map_fields(function: Callable[..., Any], value: Any, extra: Any) -> Any:
    """Replace each attribute of an object with `function(attribute, extra)`.

    A fixed tuple or other group cannot change, so a new one is returned.
    """
    return _native()


# Numbers and sequences


def place(index: Any, size: int) -> int:
    """Turn an index that may be negative into one from 0, or raise IndexError."""
    return _native()  # type: ignore[no-any-return]


def item_at(sequence: Any, index: int) -> Any:
    """An item of a list, tuple or deque, with no check of the index."""
    return _native()


def narrow(value: Any) -> int:
    """An index as an int of 64 bits."""
    return _native()  # type: ignore[no-any-return]


def cast(dtype: Any, value: Any, checked: bool = False) -> Any:
    """Convert to one of NumPy's types. An int that does not fit wraps around, unless `checked` is set."""
    return _native()


def c_math(name: str, *numbers: float) -> float:
    """Call the function of that name in C's maths library."""
    return _native()  # type: ignore[no-any-return]


def numpy_loop(ufunc: Any, scalar: Any, addresses: Any, lengths: Any, steps: Any) -> None:
    """Run a ufunc's inner loop for operands of one type. The last three are tuples of ints."""
    _native()


def numpy_draw(name: str, generator: int, *parameters: float) -> Any:
    """Draw from one of `Generator`'s distributions, given the address of a PCG64's words."""
    return _native()


def count_bits(number: int, leading: bool) -> int:
    """`number.bit_length()` if `leading` is set, and otherwise `number.bit_count()`."""
    return _native()  # type: ignore[no-any-return]


def resume(generator: Any) -> bool:
    """Run a generator to its next `yield`, which sets its `item_`. False means that it has ended."""
    return _native()  # type: ignore[no-any-return]


def table_at(function: Callable[[Any], None], number: int, address: int) -> None:
    """Call a function on the dict or set at that address. `number` says which kind of table it is."""
    _native()
