"""Our own copy of the caller's object. It can be copied, compared and pickled, and each copy is reseeded."""

import pickle
import random
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from types import ModuleType
from typing import Any, NoReturn, Self

import numpy as np

from playout.adapters._copying import SubjectCopier, difference, is_data, reach_of_subject
from playout.adapters._libraries import RefusedError
from playout.adapters._screens import is_screen_part, reduce_part
from playout.adapters._settings import Setting, in_force, interned
from playout.adapters._spaces import SpacesByAgent, is_space
from playout.contract.errors import GameError, UncopyableError
from playout.contract.objects.anatomy import ATOMS, attributes
from playout.contract.objects.reach import Reach
from playout.contract.objects.walking import own_bytes, walk
from playout.contract.randomness import SEEDS, reseed, shared_generator_for
from playout.contract.values import members_of
from playout.native.rng import Rng

_DRAWS = frozenset(
    name for kind in (random.Random, np.random.Generator, np.random.RandomState) for name in dir(kind)
)
_UNSEEDED = 0x5D1E7A93  # not a seed that the real environment is likely to have
_AS_IT_IS = nullcontext()
_DEEPEST = 40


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


class _Constants(dict[int, Any]):
    """What copies share, by id. A copy of it would hold the ids of other objects."""

    def __deepcopy__(self, _: object) -> Self:
        return self


class Sandbox:
    """Holds the `subject`, an environment or a state, and makes independent copies of it.

    To the search it is opaque, since it has a `__deepcopy__` of Playout's own.
    """

    __slots__ = ("constants", "generators", "is_seeded", "name", "settings", "shown", "subject")
    _playout_holds = "subject"  # what is compared, part by part, when machine code is tested

    def __init__(self, name: str, subject: Any) -> None:
        """`subject` is not copied. If it is the caller's, step only copies of this sandbox."""
        self.name, self.subject = name, subject
        self.constants = _Constants()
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

    def _copy(self, renew: Callable[[Any], Any], without: Iterable[Any], own_spaces: bool) -> Self:
        twin = type(self)(self.name, None)
        twin.constants, twin.settings, twin.shown = self.constants, self.settings, self.shown
        shared: dict[int, Any] = self.constants
        if own_spaces:
            shared = {key: value for key, value in shared.items() if not is_space(type(value))}
        stand_ins = [(wrapper, wrapper.env) for wrapper in without]
        try:
            with self.running():
                copier = SubjectCopier(reach_of_subject(self.subject), shared, renew)
                twin.subject = copier.copy(self.subject, stand_ins=stand_ins)
        except UncopyableError as error:
            where = "it is" if error.path == "self" else f"`{error.path.removeprefix('self.')}` holds"
            raise RefusedError(
                self.name,
                f"{where} a {error.what}, which cannot be copied. Give the environment a __deepcopy__",
            ) from None
        return twin

    def running(self) -> AbstractContextManager[None]:
        """The context for every call of the subject. It restores the subject's global settings."""
        return in_force(self.settings) if self.settings else _AS_IT_IS

    def share(self, constants: Iterable[Any]) -> None:
        self.constants = _Constants(self.constants | {id(value): value for value in constants})

    def seed(self, rng: Rng) -> None:
        """Call before each step. The first call after a copy reseeds the subject's generators from `rng`."""
        if not self.is_seeded:
            self.is_seeded = True
            for generator in self.generators:
                reseed(generator, rng.integers(SEEDS))

    def __deepcopy__(self, memo: object) -> Self:
        """Where the interpreter stands in for machine code, it draws from the same generators."""
        is_beside_native = getattr(memo, "renew", None) is shared_generator_for
        return self._copy(shared_generator_for, (), own_spaces=False) if is_beside_native else self.copy()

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
        visits = [*walk(self.subject, self.constants | reach_of_subject(self.subject).shared)]
        surfaces = [visit.value for visit in visits if type(visit.value).__name__ == "Surface"]
        return sum(map(own_bytes, visits)) + sum(one.get_pitch() * one.get_height() for one in surfaces)

    def __reduce__(self) -> tuple[Callable[[bytes], "Sandbox"], tuple[bytes]]:
        from playout.contract.pickling import Pickler

        subject = self.subject

        class SubjectPickler(Pickler):
            def reach_for(self, value: Any) -> Reach | None:
                return reach_of_subject(value) if value is subject and attributes(value) else None

            def reducer_override(self, value: Any) -> Any:
                return reduce_part(value) if is_screen_part(type(value)) else super().reducer_override(value)

        held = self.name, subject, [*self.constants.values()], self.settings, self.shown
        return _unpickle, (SubjectPickler.dumps(held),)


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
    own = {name: part for name, part in members_of(value).items() if not _repeats_class(value, name, part)}
    return _data(own, inside)


def _repeats_class(owner: Any, name: str, part: Any) -> bool:
    """Whether an attribute is only the adapter's copy of a space that the class gives."""
    if isinstance(part, SpacesByAgent):
        return True
    return is_space(type(part)) and bool(part == getattr(type(owner), name, None))


def _unpickle(data: bytes) -> Sandbox:
    name, subject, constants, settings, shown = pickle.loads(data)
    sandbox = Sandbox(name, subject)
    sandbox.settings, sandbox.shown = tuple(map(interned, settings)), shown
    sandbox.share(constants)
    return sandbox.copy()
