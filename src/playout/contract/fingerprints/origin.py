"""What a model keeps of the game that it has learned, and whether a position is still of that game."""

import contextlib
import copy
import functools
import inspect
import itertools
import json
import operator
import reprlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from playout.contract import randomness, turns, validation
from playout.contract.fingerprints import setups
from playout.contract.fingerprints.behaviour import (
    RULES,
    Behaviour,
    difference_in,
    require_form,
    require_record,
)
from playout.contract.fingerprints.definitions import Definitions, digest, is_table_of_keys, looks_random
from playout.contract.fingerprints.trials import Extent, Trial
from playout.contract.fingerprints.writes import Writes
from playout.contract.game import Game, wrapped_by
from playout.contract.literals import from_json, to_json
from playout.contract.objects.anatomy import anatomy_of, attributes, global_generators, is_generator
from playout.contract.objects.code import CONSTRUCTORS
from playout.contract.objects.reach import SEARCHED
from playout.contract.random_games import RandomGame
from playout.contract.traits import traits_of
from playout.contract.values import canonical
from playout.native.rng import Rng

Origin = dict[str, Any]
_ENTRIES = (*RULES, "features")
_REPLAYED_STARTS = 2
_LARGEST_START = 1 << 22  # characters of JSON
_WATCHED_GAMES, _WATCHED_MOVES = 8, 40
_MOST_FIRST_MOVES = 64
_KEPT_VERDICTS = 64
_MISSING = object()


def origin_of(starts: Sequence[Game], *, setups_vary: bool) -> Origin:
    """As JSON. If `setups_vary`, the starts are samples, and only what all of them share will be required."""
    first = starts[0]
    behaviour = Behaviour(first, _ENTRIES, libraries=True)
    writes = Writes(Definitions(first, (*SEARCHED, "move_name"), libraries=True).functions)
    with _seeded(), randomness.following(first, Rng(0)):
        games = [
            [*_positions(start, seed)] for seed, start in zip(range(_WATCHED_GAMES), itertools.cycle(starts))
        ]
    counting = _counting(first, behaviour)
    setup = _setup_of([*starts, *(game[-1] for game in games)], len(starts), writes, counting)
    settled = {name for name, (outline, _, _) in setup.items() if outline in (setups.WHOLE, setups.ARRAY)}
    names = [
        name for name, value in attributes(first).items() if name not in settled and not is_generator(value)
    ]
    replayed = starts[:_REPLAYED_STARTS]
    origin: Origin = {"setup": setup, "rules": behaviour.record(replayed, names), "start": {}, "clock": None}
    if not setups_vary:
        origin["start"] = {name: digest(attributes(first)[name]) for name in names if name in counting}
        origin["clock"] = _clock_of([*games, *_first_steps(first)], writes)
    made = None if setups_vary else _constructed(type(first), behaviour)
    origin["is_constructed"] = made is not None and canonical(made) == canonical(first)
    if origin["is_constructed"] and (defaults := _defaults_of(type(first))):
        origin["defaults"] = digest(defaults)
    if wrapped := wrapped_by(first):
        origin["wraps"] = wrapped
    origin["starts"] = _packed(replayed, names, origin, behaviour)
    return origin


def require_origin(origin: Any) -> None:
    """Raise ValueError unless `origin_of` may have made this."""
    form = {"setup": {str: list}, "rules": dict, "start": {str: str}, "clock": list | None}
    require_form(origin, form | {"is_constructed": bool, "starts": [[str]]})
    require_record(origin["rules"])
    is_sound = (
        all(len(part) == 3 and setups.is_outline(part[0]) for part in origin["setup"].values())
        and all(isinstance(text, str) for part in origin["setup"].values() for text in part[1:])
        and (origin["clock"] is None or [*map(type, origin["clock"])] == [str, int])
        and len(origin["rules"]["trials"]) <= _REPLAYED_STARTS
        and all(len(packed) == 2 and digest(packed[0]) == packed[1] for packed in origin["starts"])
    )
    if not is_sound:
        raise ValueError("the record of the game's setup is damaged")


def change_since(origin: Origin, state: Game) -> str | None:
    """How any position of a game does not belong to an origin, in a few words. None if it does.

    The verdict on the rules is kept, so the origin must not be changed afterwards.
    """
    verdict = _verdicts.get(key := (id(origin), type(state)))
    if verdict is None:
        try:
            require_origin(origin)
        except ValueError:
            return "the record of its game is damaged"
        if len(_verdicts) >= _KEPT_VERDICTS:
            _verdicts.clear()
        verdict = _verdicts[key] = _Verdict(origin)
    return verdict.on_setup(state) or verdict.on_rules(state) or verdict.on_start(state)


class _Verdict:
    """On the positions of one class."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin  # which also keeps its `id` from being used again
        self._fitting: dict[str, Any] = {}  # copies of parts that fit, since `==` is quicker than a digest
        # A test of whether the rules are still those that were judged, and the verdict on them.
        self._rules: tuple[Callable[[], bool], str | None] = (lambda: False, None)

    def on_setup(self, state: Game) -> str | None:
        if (wrapped := self._origin.get("wraps")) and wrapped != wrapped_by(state):
            return f"the game was {wrapped}, and is now {wrapped_by(state)}"
        own = attributes(state)
        for name, (outline, wanted, shown) in self._origin["setup"].items():
            if (value := own.get(name, _MISSING)) is _MISSING:
                return f"`{name}` is now missing"
            try:
                part = setups.part_of(value, outline)
            except (AttributeError, TypeError, KeyError):
                return f"`{name}` now holds another kind of thing"
            with contextlib.suppress(ValueError):  # an array has taken the place of a list
                if part == self._fitting.get(name, _MISSING):
                    continue
            if digest(part) != wanted:
                what = (
                    f"len({name})"
                    if outline == setups.LENGTH
                    else name + ".shape" * (outline == setups.SHAPE)
                )
                if shown and _shown(part):
                    return f"`{what}` was {shown}, and is now {_shown(part)}"
                return f"`{what}` is not the one that it has learned with"
            self._fitting[name] = copy.deepcopy(part)
        return None

    def on_rules(self, state: Game) -> str | None:
        is_current, change = self._rules
        if not is_current():
            origin, behaviour = self._origin, Behaviour(state, _ENTRIES, libraries=True)
            made = _constructed(type(state), behaviour) if origin["is_constructed"] else None
            if made is not None and digest(_defaults_of(type(state))) != origin.get("defaults", digest({})):
                made = None  # the class may still be given the old values

            def starts() -> list[Game]:
                return [made] if made is not None else _unpacked(origin["starts"], state, behaviour)

            change = behaviour.change_since(origin["rules"], starts)
            change = change or (None if made is None else self._other_start(made))
            self._rules = behaviour.definitions.watch(), change
        return change

    def on_start(self, state: Game) -> str | None:
        """A board that play changes can be told from another only before the first move."""
        clock = self._origin["clock"]
        return (
            self._other_start(state) if clock and _time(attributes(state).get(clock[0])) == clock[1] else None
        )

    def _other_start(self, state: Game) -> str | None:
        own = attributes(state)
        for name, wanted in self._origin["start"].items():
            if digest(own.get(name)) != wanted:
                return f"the game starts with another `{name}` than it has learned with"
        return None


_verdicts: dict[tuple[int, type], _Verdict] = {}


@contextlib.contextmanager
def _seeded() -> Iterator[None]:
    with randomness.borrowed(global_generators(), 0), randomness.drawing_from(Rng(0)):
        yield


def _positions(start: Game, seed: int) -> Iterator[Game]:
    """Those of the opening of a random game."""
    game = RandomGame(randomness.with_fresh_luck(start, seed), Rng(seed), _WATCHED_MOVES)
    with contextlib.suppress(Exception):  # learning reports the fault
        yield from (state.copy() for state in game)
    yield game.state


def _first_steps(start: Game) -> list[list[Game]]:
    """The start, paired with the position after each of its moves."""
    steps = []
    with contextlib.suppress(Exception), _seeded():
        turn = validation.turn_of(start, traits_of(start))
        for place in range(min(len(turns.options(start.copy(), turn, 0)), _MOST_FIRST_MOVES)):
            after = start.copy()
            after.play(turns.options(after, turn, 0)[place])
            steps.append([start, after])
    return steps


def _setup_of(positions: list[Game], starts: int, writes: Writes, counting: set[str]) -> dict[str, list[Any]]:
    """For each attribute: an outline, the digest of what it covers, and that part as text if it is short.

    The positions after the `starts` are from play, in case the code has hidden a write.
    """
    first, found = positions[0], {}
    outlines = functools.reduce(
        setups.common, (setups.outlines_of(one, writes) for one in positions[:starts])
    )
    for name, outline in (outlines or {}).items():
        value = attributes(first)[name]
        while outline and not _is_shared(positions, name, outline):
            outline = setups.coarser(value, outline)
        if outline and name in counting:
            part = setups.part_of(value, outline)
            found[name] = [outline, digest(part), _shown(part)]
    return found


def _is_shared(positions: list[Game], name: str, outline: setups.Outline) -> bool:
    try:
        first, *others = (setups.part_of(attributes(one)[name], outline) for one in positions)
    except (AttributeError, TypeError, KeyError):
        return False
    return all(other == first or canonical(other) == canonical(first) for other in others)


def _is_read(state: Game, name: str, behaviour: Behaviour) -> bool:
    """A label or a prior's table is no part of the game. A seed or a size is, even if play never reads it."""
    if name in behaviour.definitions.mentioned or "getattr" in behaviour.definitions.mentioned:
        return True
    return type(attributes(state)[name]) is int and name.lstrip("_") in ("seed", "size")


def _counting(start: Game, behaviour: Behaviour) -> set[str]:
    """The attributes that tell setups apart. Hashes do not, since their keys are often drawn anew."""
    texts = {name: canonical(value) for name, value in attributes(start).items() if not is_generator(value)}
    rules = behaviour.definitions
    has_hashes = (
        "hash" in rules.mentioned or rules.has_hash_keys() or any(map(is_table_of_keys, texts.values()))
    )
    hashes = {name for name, text in texts.items() if has_hashes and looks_random(text)}
    return {name for name in texts if _is_read(start, name, behaviour)} - hashes


def _shown(part: Any) -> str:
    is_short = isinstance(part, int | float | str | tuple | None) and repr(part) == reprlib.repr(part)
    return repr(part) if is_short else ""


def _time(value: Any) -> int | None:
    """What an attribute reads as a clock: an int itself, and a list its length."""
    return value if type(value) is int else len(value) if type(value) in (list, tuple) else None


def _clock_of(games: list[list[Game]], writes: Writes) -> list[Any] | None:
    """An attribute that counts the moves, and its count at the start. One write means that none resets it."""
    for name, value in attributes(games[0][0]).items():
        times = [[_time(attributes(state).get(name)) for state in game] for game in games]
        if writes.sites[name] == 1 and not any(None in game for game in times):
            ticks = {tick for game in times for tick in map(operator.sub, game[1:], game)}
            if ticks in ({1}, {-1}):
                return [name, _time(value)]
    return None


def _defaults_of(cls: type[Game]) -> dict[str, Any]:
    with contextlib.suppress(ValueError):  # a base in C may have no signature
        parameters = inspect.signature(cls).parameters
        return {name: one.default for name, one in parameters.items() if one.default is not one.empty}
    return {}


def _constructed(cls: type[Game], behaviour: Behaviour) -> Game | None:
    """The start that the class makes without arguments, if it is safe to ask for.

    A default of None may stand for fresh luck. And a class that keeps its settings where all positions share
    them would put the defaults in place of the user's.
    """
    defaults, code = _defaults_of(cls).values(), behaviour.everything
    shared = (name for name in code.held if name.split(".")[-2:][0] not in CONSTRUCTORS)
    if defaults and not (all(one is not None for one in defaults) and all(map(code.is_constant, shared))):
        return None
    with contextlib.suppress(Exception), _seeded():
        return cls()
    return None


def _packed(
    starts: Sequence[Game], names: list[str], origin: Origin, behaviour: Behaviour
) -> list[list[str]]:
    """The JSON of those attributes of each start, with its digest. None are kept unless they play alike."""
    home, classes, packed = type(starts[0]).__module__, behaviour.everything.classes, []
    for start in starts:
        own = {name: value for name, value in attributes(start).items() if name in names}
        for name in [*own]:
            try:
                to_json(own[name], home, classes)
            except ValueError:
                del own[name]  # such as a function, which a later position may lend
        text = json.dumps(to_json(own, home, classes))
        packed.append([text, digest(text)])
    if any(len(text) > _LARGEST_START for text, _ in packed):
        return []
    rebuilt = _unpacked(packed, starts[0], behaviour)
    pairs = zip(origin["rules"]["trials"], rebuilt, strict=False)
    is_faithful = not any(difference_in(saved, Trial(one, Extent(*saved["extent"]))) for saved, one in pairs)
    return packed if rebuilt and is_faithful else []


def _unpacked(packed: list[list[str]], state: Game, behaviour: Behaviour) -> list[Game]:
    """The starts, of the class of `state`, which lends them the attributes that they were saved without."""
    cls, starts = type(state), []
    try:
        for text, _ in packed:
            own = from_json(json.loads(text), cls.__module__, behaviour.everything.classes)
            starts.append(start := object.__new__(cls))
            anatomy_of(cls).set_attributes(start, attributes(state.copy()) | own)
    except Exception:
        return []  # a class is gone, or has other fields
    return starts
