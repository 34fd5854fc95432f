"""Whether rules still play as they did. Unchanged code does, and edited code must show it in trials."""

import functools
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from types import CodeType
from typing import Any

from playout.contract.fingerprints.definitions import Definitions, digest
from playout.contract.fingerprints.rules import listed
from playout.contract.fingerprints.trials import MOST_MOVES, Extent, Trial
from playout.contract.game import Game
from playout.contract.objects.anatomy import ATOMS
from playout.contract.objects.code import steps_of, with_nested

RULES = ("moves", "play", "is_over", "score", "player", "players", "chances", "moves_for", "sample_move")
_ASPECTS = ("moves", "turns", "probabilities", "scores", "features", "estimates", "observations", "secrets")
_NUMBER = re.compile(r"-?\b(?:0x[0-9a-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?|[0-9a-f]{64})\b")
_WHOLE = re.compile(r"-?\d{1,20}(?:\.0)?")


class Behaviour:
    """The code and constants that a game's rules use. Playout policies, priors and pictures are no rules."""

    def __init__(
        self, state: Game, entries: Iterable[str] = RULES, *, libraries: bool = False, has_tools: bool = False
    ) -> None:
        """If it `has_tools`, only numbers and texts count as constants."""
        self._entries = entries = tuple(entries)
        self.everything = Definitions(state, libraries=libraries)
        self.definitions = Definitions(state, entries, libraries=libraries)
        self.definitions.written |= self.everything.written  # a constructor may fill a cache that play reads
        if has_tools:
            held = self.definitions.held.items()
            tools = (name for name, values in held if not ATOMS.issuperset(map(type, values)))
            self.definitions.written |= {name.rpartition(".")[2] for name in tools}
        self._code, self._texts = self.definitions.code(), self.definitions.constant_texts()

    def record(
        self, starts: Sequence[Game], names: Iterable[str] = (), most: int = MOST_MOVES
    ) -> dict[str, Any]:
        """As JSON, with trial games of `most` moves at most from each start.

        The attributes in `names` have to keep their meaning.
        """
        trials, kept, names = [self._trial(start, most=most) for start in starts], [], [*names]
        for start, trial in zip(starts, trials, strict=True):
            again = Trial(start, trial.extent, asked=self._entries)
            kept.append(
                {
                    "extent": [*trial.extent],
                    "games": _agreed(trial.digests(), again.digests()),
                    "ends": _agreed(trial.final_attributes(names), again.final_attributes(names)),
                    "failure": trial.failure,
                }
            )
        texts = _agreed(self._texts, self.definitions.constant_texts())
        return {
            "python": sys.implementation.cache_tag,
            "code": self._code,
            "constants": {name: digest(text) for name, text in texts.items()},
            "varying": sorted(self._texts.keys() - texts.keys()),
            "wording": self.definitions.code(_without_numbers),
            "numbers": self._numbers(texts),
            "untried": self._untried(trials),
            "trials": kept,
        }

    def edits_since(self, record: dict[str, Any]) -> list[str]:
        """The names of what has changed, come or gone. Bytecode differs from one Python to the next."""
        constants = {
            name: digest(text) for name, text in self._texts.items() if name not in record["varying"]
        }
        code = _differing(record["code"], self._code) if _is_comparable(record) else []
        return sorted({*code, *_differing(record["constants"], constants)})

    def is_unedited(self, record: dict[str, Any]) -> bool:
        """Whether the code and constants are known to be the record's."""
        return _is_comparable(record) and not self.edits_since(record)

    def change_since(
        self, record: dict[str, Any], starts: Callable[[], Sequence[Game]], *, always: bool = False
    ) -> str | None:
        """How it plays differently, in words. `starts` gives the record's, or none if they cannot be had.

        Unchanged code is not tried out, unless `always`.
        """
        edited = self.edits_since(record)
        if not (edited or always) and _is_comparable(record):
            return None
        # Random games may never meet a limit or a prize, and nobody changes only a number for tidiness.
        if not _is_comparable(record) or record["wording"] == self.definitions.code(_without_numbers):
            then, now = record["numbers"], self._numbers(self._texts)
            if numbers := [
                name for name in edited if name in then and now.get(name) not in (then[name], None)
            ]:
                return listed(numbers)
        if not (positions := starts()) or len(positions) != len(record["trials"]):
            return f"{listed(edited)}, and no games can be replayed to compare" if edited else None
        trials = []
        for start, saved in zip(positions, record["trials"], strict=True):
            trials.append(self._trial(start, Extent(*saved["extent"])))
            if difference := difference_in(saved, trials[-1]):
                return f"{listed(edited)}, and {difference}" if edited else difference
        unsure = (
            _untried_edits(record["untried"], self._untried(trials), edited) if _is_comparable(record) else []
        )
        return f"{listed(unsure)} in a part that random games do not reach" if unsure else None

    def _trial(self, start: Game, extent: Extent | None = None, most: int = MOST_MOVES) -> Trial:
        watched = [code for one in self.definitions.functions for code in with_nested(one.__code__)]
        return Trial(start, extent, watched, most, self._entries)

    def _untried(self, trials: Sequence[Trial]) -> dict[str, list[str]]:
        found: dict[str, set[str]] = {}
        for function in self.definitions.functions if trials else ():
            for code in with_nested(function.__code__):
                trials[0].run[code].update(*(trial.run[code] for trial in trials))
                found.setdefault(function.__qualname__, set()).update(trials[0].untried(code))
        return {
            name: sorted(digest(one)[:8] for one in effects) for name, effects in found.items() if effects
        }

    def _numbers(self, texts: dict[str, str]) -> dict[str, str]:
        """Of each function and constant, in any order, since the order of moves may come from a table."""
        constants = {name: digest(sorted(_numbers_in_text(text))) for name, text in texts.items()}
        return self.definitions.code(_numbers_in) | constants


def difference_in(saved: dict[str, Any], trial: Trial) -> str | None:
    """How a trial differs from its record."""
    if trial.failure and trial.failure != saved["failure"]:
        return "games that could be played now fail"
    games, ends = trial.digests(), trial.final_attributes(saved["ends"])
    for aspect in _ASPECTS:
        if saved["games"].get(aspect, games.get(aspect)) != games.get(aspect):
            return f"the same random games now have other {aspect}"
    for name, value in saved["ends"].items():
        if ends.get(name, value) != value:
            return f"the same random games now leave other values in `{name}`"
    return None


def require_record(record: Any) -> None:
    """Raise ValueError unless `Behaviour.record` may have made this."""
    digests = {str: str}
    trial = {"extent": [int], "games": digests, "ends": digests, "failure": str | None}
    form = {"python": str | None, "varying": [str], "untried": {str: [str]}, "trials": [trial]}
    require_form(record, form | dict.fromkeys(("code", "constants", "wording", "numbers"), digests))
    extents = [saved["extent"] for saved in record["trials"]]
    if not all(len(extent) == 2 and 0 <= extent[1] <= extent[0] <= MOST_MOVES for extent in extents):
        raise ValueError("a trial has an impossible length")


def require_form(value: Any, form: Any) -> None:
    """A form is a type, a list of the items' form, or a dict of forms in which the key `str` is any key."""
    if not isinstance(value, type(form) if isinstance(form, list | dict) else form):
        raise ValueError(f"a part of the record of the rules is a {type(value).__name__}")
    if isinstance(form, list):
        for item in value:
            require_form(item, form[0])
    elif isinstance(form, dict) and isinstance(value, dict):
        for name in value if str in form else form:
            if not isinstance(name, str) or name not in value:
                raise ValueError(f"the record of the rules lacks `{name}`")
            require_form(value[name], form[str if str in form else name])


def _untried_edits(then: dict[str, list[str]], now: dict[str, list[str]], edited: list[str]) -> list[str]:
    """The edited functions whose untried parts differ, unless those have only moved between them."""
    before, after = ({effect for name in edited for effect in side.get(name, ())} for side in (then, now))
    return [] if before == after else [name for name in edited if then.get(name) != now.get(name)]


def _is_comparable(record: dict[str, Any]) -> bool:
    return bool(record["python"] == sys.implementation.cache_tag)


def _agreed(one: dict[str, str], other: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in one.items() if other.get(name) == value}


def _differing(one: dict[str, str], other: dict[str, str]) -> list[str]:
    return [name for name in one | other if one.get(name) != other.get(name)]


def _numbers_in_text(text: str) -> list[str]:
    """A whole number is spelled as `canonical` spells an int, so that 1.0 in place of 1 is no new number."""
    return [
        hex(int(number.removesuffix(".0"))) if _WHOLE.fullmatch(number) else number
        for number in _NUMBER.findall(text)
    ]


@functools.lru_cache(maxsize=4096)
def _split(code: CodeType) -> tuple[list[Any], list[str]]:
    """The code's operations and names, and apart from them its numbers."""
    wording, numbers = list[Any](), list[str]()
    for step in (step for one in with_nested(code) for step in steps_of(one)):
        if type(step.argval) in (int, float, tuple, frozenset) and step.opname.endswith(
            ("_CONST", "_SMALL_INT")
        ):
            numbers += _numbers_in_text(repr(step.argval))
        else:
            wording.append(
                (step.opname, step.argrepr if step.opname.endswith(("_ATTR", "_GLOBAL", "_OP")) else None)
            )
    return wording, sorted(numbers)


def _without_numbers(code: CodeType) -> list[Any]:
    return _split(code)[0]


def _numbers_in(code: CodeType) -> list[str]:
    return _split(code)[1]
