"""Our own copy of the caller's object. It can be copied, compared and pickled, and each copy is reseeded."""

import io
import pickle
import random
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from types import ModuleType
from typing import Any, NoReturn, Self

import numpy as np

from playout.adapters._copying import (
    Copier,
    UncopyableError,
    difference,
    is_copied_by_attributes,
    is_data,
    set_attributes,
)
from playout.adapters._libraries import RefusedError
from playout.adapters._screens import is_screen_part, reduce_part
from playout.adapters._settings import Setting, in_force
from playout.adapters._spaces import SpacesByAgent, is_space
from playout.contract.errors import GameError
from playout.contract.values import ATOMS, attributes, own_bytes
from playout.native.rng import Rng

_DRAWS = frozenset(
    name for kind in (random.Random, np.random.Generator, np.random.RandomState) for name in dir(kind)
)
_UNSEEDED = 0x5D1E7A93  # not a seed that the real environment is likely to have
_AS_IT_IS = nullcontext()
_MOST_OBJECTS, _DEEPEST = 100_000, 40


class UnexpectedDrawError(GameError):
    """An environment that was taken for deterministic has drawn a random number."""

    def __init__(self, *_: object) -> None:
        super().__init__(
            "The environment drew a random number, although it drew none in a trial. "
            "Wrap it with stochastic=True."
        )


class _NoDraws:
    """Stands in for the generators of a deterministic environment."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in _DRAWS:
            raise AttributeError(name)
        return self._refuse

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise UnexpectedDrawError


def _renewed(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return type(generator)(np.random.PCG64(_UNSEEDED))
    return type(generator)(_UNSEEDED)


def _reseed(generator: Any, seed: int) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = np.random.PCG64(seed).state
    elif isinstance(generator, Rng):
        generator.state = seed
    else:
        generator.seed(seed & 0xFFFFFFFF)


class Sandbox:
    """Holds the `subject`, an environment or a state, and makes independent copies of it.

    It has slots and no `__dict__`, so that the search does not look inside for generators and shared parts.
    """

    __slots__ = ("constants", "generators", "is_seeded", "name", "settings", "shown", "subject")

    def __init__(self, name: str, subject: Any) -> None:
        """`subject` is not copied. If it is the caller's, step only copies of this sandbox."""
        self.name, self.subject = name, subject
        self.constants: dict[int, Any] = {}  # what copies share, by id
        self.generators: list[Any] = []
        self.is_seeded = False
        self.settings: tuple[Setting, ...] = ()
        self.shown: Any = None  # the agent's observation when it was wrapped, where that is known

    def copy(self, *, sealed: bool = False, without: Iterable[Any] = (), own_spaces: bool = False) -> Self:
        """A `sealed` copy raises if it draws. `without` lists wrappers to leave out, the innermost first.

        A copy that will be reset needs its `own_spaces`, since a reset may seed them.
        """
        generators = []

        def renew(generator: Any) -> Any:
            if sealed:
                return _NoDraws()
            generators.append(_renewed(generator))
            return generators[-1]

        twin = self._copy(renew, without, own_spaces)
        twin.generators = generators
        return twin

    def steered(self, renew: Callable[[Any], Any]) -> Self:
        """A copy with its own spaces, and with generators that `renew` gives and no step reseeds."""
        return self._copy(renew, (), own_spaces=True)

    def _copy(self, renew: Callable[[Any], Any], without: Iterable[Any], own_spaces: bool) -> Self:
        twin = type(self)(self.name, None)
        twin.constants, twin.settings, twin.shown = self.constants, self.settings, self.shown
        shared = self.constants.copy()
        if own_spaces:
            shared = {key: value for key, value in shared.items() if not is_space(type(value))}
        copier = Copier(shared, renew)
        try:
            with self.running():
                for wrapper in without:
                    copier.copies[id(wrapper)] = copier(wrapper.env)
                twin.subject = copier(self.subject)
        except UncopyableError as error:
            where = f"`{'.'.join(error.path)}` holds" if error.path else "it is"
            raise RefusedError(
                self.name,
                f"{where} a {error}, which cannot be copied. Give the environment a __deepcopy__",
            ) from None
        return twin

    def running(self) -> AbstractContextManager[None]:
        """The context for every call of the subject. It restores the subject's global settings."""
        return in_force(self.settings) if self.settings else _AS_IT_IS

    def share(self, constants: Iterable[Any]) -> None:
        self.constants = self.constants | {id(value): value for value in constants}

    def seed(self, rng: Rng) -> None:
        """Call before each step. The first call after a copy reseeds the subject's generators from `rng`."""
        if not self.is_seeded:
            self.is_seeded = True
            for generator in self.generators:
                _reseed(generator, rng.integers(1 << 62))

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sandbox) and difference(self.subject, other.subject) is None

    def tolist(self) -> Any:
        """The subject's data, without its generators, by which positions are told apart.

        It has NumPy's name because `contract.values` reads any object with a `tolist` that way.
        """
        return [self.name, _data(self.subject, ())]

    def __repr__(self) -> str:
        return f"<{self.name}>"

    def __sizeof__(self) -> int:
        """Roughly the bytes that this copy does not share with others, for the tree's memory cap."""
        waiting, seen, size = [self.subject], set(self.constants), 0
        while waiting and len(seen) < _MOST_OBJECTS:
            value = waiting.pop()
            if id(value) in seen or type(value) in ATOMS or callable(value) or type(value) is ModuleType:
                continue
            seen.add(id(value))
            size += own_bytes(value)
            if is_screen_part(type(value)) and type(value).__name__ == "Surface":
                size += value.get_pitch() * value.get_height()
            if isinstance(value, list | tuple | dict):
                waiting += value.values() if isinstance(value, dict) else value
            else:
                waiting.append(getattr(value, "__dict__", None))
        return size

    def __reduce__(self) -> tuple[Callable[[bytes], "Sandbox"], tuple[bytes]]:
        import cloudpickle

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, value: Any) -> Any:
                if is_screen_part(type(value)):
                    return reduce_part(value)
                if is_copied_by_attributes(type(value)):
                    return _blank, (type(value),), dict(attributes(value)), None, None, set_attributes
                return super().reducer_override(value)

        stream = io.BytesIO()
        Pickler(stream).dump((self.name, self.subject, [*self.constants.values()], self.settings, self.shown))
        return _unpickle, (stream.getvalue(),)


def _data(value: Any, inside: tuple[int, ...]) -> Any:
    if type(value) in ATOMS or isinstance(value, np.ndarray | np.generic | set | frozenset):
        return value
    if not is_data(value) or id(value) in inside or len(inside) > _DEEPEST:
        return None
    inside = (*inside, id(value))
    if isinstance(value, list | tuple | deque):
        return [_data(item, inside) for item in value]
    if isinstance(value, dict):
        return [_data(item, inside) for item in value.items() if item[0] != "_np_random_seed"]
    if type(value) is ModuleType:
        return None
    own = {name: part for name, part in attributes(value).items() if not _repeats_class(value, name, part)}
    return _data(own, inside)


def _repeats_class(owner: Any, name: str, part: Any) -> bool:
    """Whether an attribute is only the adapter's copy of a space that the class gives."""
    if isinstance(part, SpacesByAgent):
        return True
    return is_space(type(part)) and bool(part == getattr(type(owner), name, None))


def _blank(kind: type) -> Any:
    return object.__new__(kind)


def _unpickle(data: bytes) -> Sandbox:
    name, subject, constants, *notes = pickle.loads(data)
    sandbox = Sandbox(name, subject)
    sandbox.settings, sandbox.shown = notes or ((), None)
    sandbox.share(constants)
    return sandbox.copy()
