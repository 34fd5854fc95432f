"""What the runtime library asks of the compiler, and how it says what it stands in for.

`emit/intrinsics.py` gives each primitive its code. The few with a body here also run in the interpreter.
"""

from collections.abc import Callable
from typing import Annotated, Any, NoReturn, TypeVar

from playout.contract.values import after_name as after_name
from playout.contract.values import attributes
from playout.native.structs import Struct, struct

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)
# A parameter whose constant value is kept, so that the function is compiled for each.
Fixed = Annotated[Any, "fixed"]
IMPLEMENTATIONS: dict[type, type] = {}
REPLACEMENTS: dict[Any, Callable[..., Any]] = {}
DICE_WORDS = 640  # the state of one generator of random numbers
MOST_DICE = 16


@struct
class Context(Struct):
    """One thread's state. `emit/builder.py` reads the first fields by position."""

    top: int  # the heap's next free byte
    end: int
    site: int  # why the code has failed: an index into the program's sites
    raised: int  # the address of the exception on its way to a handler, or 0
    stack_floor: int
    constants_size: int  # writes to that many bytes of constants fail
    callback: int  # into the interpreter, given `request`
    request: int
    arguments: int
    answer: int
    cursor: int
    first_length: int  # of the cursor when the call began
    first_rng: int
    first_played: int
    is_handed_over: int  # the interpreter has the current trail
    alarm: int  # the address of a word that hands every simulation over
    known: int  # the address of the codes whose moves the interpreter has been told
    crowded: int  # past this address, the heap is compacted
    root_has_moved: int
    heap: int  # where the position lies
    base: int  # the first byte after it
    seed: int  # of `random` and NumPy's generators
    epoch: int  # counts the seeds
    dice: int
    root_room: int  # a position of up to so many bytes can become the root as it lies, garbage and all
    start: int  # the address of the first root's image, and its size
    start_bytes: int


class Keywords:
    """The class of keyword arguments whose names are known."""


def implements(*classes: type) -> Callable[[C], C]:
    """The class's members take the place of theirs. Its fields end with an underscore."""

    def register(replacement: C) -> C:
        IMPLEMENTATIONS.update(dict.fromkeys(classes, replacement))
        return replacement

    return register


def replaces(*originals: Any) -> Callable[[F], F]:
    def register(function: F) -> F:
        REPLACEMENTS.update(dict.fromkeys(originals, function))
        return function

    return register


def expanded(function: F) -> F:
    """Compile the body into each caller. Its constants stay known, and what it makes may go on the stack."""
    function.is_expanded = True  # type: ignore[attr-defined]
    return function


def by_member(function: F) -> F:
    """Given a union as its first argument, the function is compiled for each member."""
    function.is_by_member = True  # type: ignore[attr-defined]
    return function


class Loop:
    """The class of what a `for` statement keeps: the thing it goes through, and how far it has got."""

    source: Any
    cursor: Any

    def at_(self, cursor: Any) -> "Loop":
        return _native()  # type: ignore[no-any-return]


def _native() -> Any:
    raise TypeError("this runs in compiled code only")


def is_native() -> bool:
    return False


def context() -> Context:
    return _native()  # type: ignore[no-any-return]


def hand_over(reason: str = "") -> NoReturn:
    """Leave the simulation to the interpreter. Without a reason, that is expected to raise."""
    raise ValueError("the rules have broken their contract")


def over_limit(reason: str) -> NoReturn:
    hand_over(reason)


def overflow(reason: str) -> NoReturn:
    """A trial that ends here leads to a build that makes more room."""
    hand_over(reason)


def flag(name: str) -> None:
    """Note that the program holds code which does this."""


def is_flagged(name: str) -> bool:
    return False


def interpreted(function: Any, *arguments: Any, **keywords: Any) -> Any:
    """Call a function in the interpreter."""
    return function(*arguments, **keywords)


def rarely_interpreted(when: str, function: Any, *arguments: Any) -> Any:
    """The same, with a sentence that tells the user which arguments lead here."""
    return function(*arguments)


def static(function: Callable[..., Any], *constants: Any) -> Any:
    """Call a function while compiling. An argument that is no constant is given as its kind."""
    return function(*constants)


def is_constant(value: Any) -> bool:
    return False


def is_fixed(value: Any) -> bool:
    """Whether it is a tuple whose length and kinds of items are known."""
    return False


def is_object(value: Any) -> bool:
    """Whether it is sure to be None, or a reference with an identity."""
    return _native()  # type: ignore[no-any-return]


def is_opaque(value: Any) -> bool:
    return False


def is_caller_checked() -> bool:
    """Whether the function into which this one is expanded has Python's checks."""
    return True


def wraps_ints() -> bool:
    """Whether the program is the engine, in which nothing is checked."""
    return False


def names_of(keywords: Any) -> Any:
    return _native()


def values_of(keywords: Any) -> Any:
    return _native()


def with_keyword(keywords: Any, name: str, value: Any) -> Any:
    return _native()


def split(function: Callable[..., Any], value: Any, /, *rest: Any, **keywords: Any) -> Any:
    """Call the function with whichever member of its union the value is."""
    return function(value, *rest, **keywords)


def changing(value: Any) -> Any:
    """The same value, no longer known as a constant."""
    return value


def note_draw(generator: Any) -> int:
    """Record that the code draws from a generator, and give its number."""
    return _native()  # type: ignore[no-any-return]


def may_draw() -> bool:
    """Whether any code of the program does."""
    return _native()  # type: ignore[no-any-return]


def per_member(function: Callable[[Any], Any], member: Any) -> Any:
    """What a function gives for a member of an Enum. It is called for each while compiling."""
    return function(member)


# Memory


def new(cls: Any) -> Any:
    """An object with no fields set."""
    return _native()


def new_buffer(count: int, dtype: Any = None) -> Any:
    """Room for items, which is indexed with no checks."""
    return _native()


def buffer_like(buffer: Any, count: int) -> Any:
    """More room for the same kind of items."""
    return _native()


def buffer_after(buffer: Any, count: int) -> Any:
    return _native()


def move_items(target: Any, to: int, source: Any, start: int, count: int) -> None:
    """Between two buffers of one kind, which may overlap."""
    _native()


def new_words(count: int) -> int:
    """The address of raw memory on the heap."""
    return _native()  # type: ignore[no-any-return]


def store_raw(address: int, index: int, number: Any) -> None:
    _native()


def release_heap(top: int, if_used: bool) -> None:
    """Give up all that lies above an address; `if_used`, only where this function or a callee allocates."""


def group(cls: Any, tag: Any = None, /, **items: Any) -> Any:
    return _native()


def as_tuple(cls: Any, *parts: Any) -> Any:
    """The items of some fixed tuples, as one of that class."""
    return _native()


def position_at(address: int) -> Any:
    return _native()


def constants_address() -> int:
    return _native()  # type: ignore[no-any-return]


def holds_references(value: Any) -> bool:
    """Whether a value, or an item of a buffer, may point to an object."""
    return _native()  # type: ignore[no-any-return]


def clone(value: Any, deep: bool = False) -> Any:
    """A copy of an object's bytes. Only that of part of a flat position is `deep`."""
    return _native()


def is_flat(value: Any) -> bool:
    return False


def size_of(value: Any) -> int:
    """The bytes of part of a flat position."""
    return _native()  # type: ignore[no-any-return]


def word_of(value: Any) -> int:
    """The bits of a reference, a float, a str or a member of an Enum."""
    return _native()  # type: ignore[no-any-return]


def from_word(example: Any, word: int) -> Any:
    return _native()


def is_in_constants(value: Any) -> bool:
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
    """As `owner.__dict__.get(name, NotImplemented)` does."""
    return _native()


def set_own_attribute(owner: Any, name: Any, value: Any) -> None:
    _native()


def same_attributes(same: Callable[[Any, Any], bool], left: Any, right: Any) -> bool:
    return _native()  # type: ignore[no-any-return]


def map_fields(function: Callable[..., Any], value: Any, extra: Any) -> Any:
    """Put `function(part, extra)` in place of each attribute of an object, or in a new group."""
    return _native()


# Numbers and sequences


def place(index: Any, size: int) -> int:
    """An index from 0, or IndexError."""
    return _native()  # type: ignore[no-any-return]


def item_at(sequence: Any, index: int) -> Any:
    """Of a list, tuple or deque, unchecked."""
    return _native()


def narrow(value: Any) -> int:
    """An index as an int of 64 bits."""
    return _native()  # type: ignore[no-any-return]


def cast(dtype: Any, value: Any, checked: bool = False) -> Any:
    """A number as one of NumPy's. Unless it is checked, an int wraps."""
    return _native()


def c_math(name: str, *numbers: float) -> float:
    """A function of C's library."""
    return _native()  # type: ignore[no-any-return]


def numpy_loop(ufunc: Any, scalar: Any, addresses: Any, lengths: Any, steps: Any) -> None:
    """Run a ufunc's inner loop for operands of one type. The last three are tuples of ints."""
    _native()


def numpy_draw(name: str, generator: int, *parameters: float) -> Any:
    """Draw from one of `Generator`'s distributions, given the address of a PCG64's words."""
    return _native()


def count_bits(number: int, leading: bool) -> int:
    """The set bits of an int's magnitude, or its length."""
    return _native()  # type: ignore[no-any-return]


def resume(generator: Any) -> bool:
    """Run it until it has an `item_`, or ends."""
    return _native()  # type: ignore[no-any-return]


def table_at(function: Callable[[Any], None], number: int, address: int) -> None:
    """Call a function on a dict or set that has come from Python, whose node has that number."""
    _native()
