"""The steps by which a new process finds the objects that the compiler has read, and reads them again."""

import functools
import importlib
import reprlib
import sys
import types
from typing import Any, NamedTuple

from playout.compiler.infer.reads import Read, Reads
from playout.contract.randomness import shared_generators
from playout.cursors.compiled.warm.census import WRITTEN_OUT, Census, Indescribable, public_name

# These reads are repeated last, once the others have led to their containers.
_OF_CONTENTS = ("items", "array", "let_dict_grow")


class Step(NamedTuple):
    action: str  # a method of `Reads`, or one of `_FINDERS`
    arguments: tuple[Any, ...]  # an object is given as its number in the census, alone in a tuple
    digest: bytes  # of the census afterwards


def _by_name(module: str, name: str) -> Any:
    return functools.reduce(getattr, name.split(".") if name else (), importlib.import_module(module))


_FINDERS: dict[str, Any] = {
    "by_name": _by_name,
    "method": types.MethodType,
    "generator": lambda place: shared_generators()[place],
}


class Route:
    """One process records the steps with `repeat`, and a later one checks them with `follow`."""

    def __init__(self, *roots: Any) -> None:
        self.census, self.reads, self.steps = Census(), Reads(), list[Step]()
        self.census.add(roots)

    def follow(self, steps: list[Step]) -> bool:
        """False as soon as this process differs, since the numbers then mean other objects."""
        for action, arguments, digest in steps:
            self._take(action, arguments)
            if self.census.digest() != digest:
                return False
        return True

    def _take(self, action: str, arguments: tuple[Any, ...]) -> Any:
        given = [self.census.objects[one[0]] if type(one) is tuple else one for one in arguments]
        self.census.add(found := (_FINDERS.get(action) or getattr(self.reads, action))(*given))
        if action == "items":
            self.census.open(given[0])
        return found

    def _add_step(self, action: str, *given: Any) -> Any:
        arguments = tuple(one if type(one) in WRITTEN_OUT else (self.number_for(one),) for one in given)
        found = self._take(action, arguments)
        self.steps.append(Step(action, arguments, self.census.digest()))
        return found

    def repeat(self, reads: list[Read]) -> None:
        for action, arguments in reads:
            if action not in _OF_CONTENTS and (action != "steady_attribute" or self._is_known(arguments[0])):
                self._add_step(action, *arguments)
        for action, arguments in reads:
            if action in _OF_CONTENTS and self._is_known(arguments[0]):
                self._add_step(action, *arguments)

    def _is_known(self, value: Any) -> bool:
        """What no read of a name has led to is the compiler's own, such as a folded call's result."""
        return self.census.number_of(value) is not None or isinstance(value, type | types.ModuleType)

    def number_for(self, value: Any) -> int:
        """Of an object that has been reached, or that another step can find."""
        if (number := self.census.number_of(value)) is not None:
            return number
        generators = [place for place, one in enumerate(shared_generators()) if one is value]
        if type(value) is types.MethodType:  # each use of a method makes another object
            value = self._add_step("method", value.__func__, value.__self__)
        elif type(value) in (types.MethodDescriptorType, types.WrapperDescriptorType):
            self._add_step("steady_attribute", value.__objclass__, value.__name__)
        elif generators:
            self._add_step("generator", generators[0])
        elif name := self.name_of(value):
            self._add_step("by_name", *name)
        if (number := self.census.number_of(value)) is None:
            raise Indescribable(f"nothing leads to {reprlib.repr(value)}")
        return number

    def name_of(self, value: Any) -> tuple[str, str] | None:
        if isinstance(value, types.ModuleType):
            return (value.__name__, "") if sys.modules.get(value.__name__) is value else None
        if type(value) is dict:
            module = sys.modules.get(name := str(value.get("__name__")))
            return (name, "") if module and vars(module) is value else None
        return public_name(value) or self._own_globals.get(id(value))

    @functools.cached_property
    def _own_globals(self) -> dict[int, tuple[str, str]]:
        """Only `types` has names for the classes of None, of functions and the like."""
        homes = [home for home in [*sys.modules] if home == "types" or home.startswith("playout.compiler.")]
        return {id(value): (home, name) for home in homes for name, value in vars(sys.modules[home]).items()}
