"""`Script`: a game whose rules are a loop that asks its players.

A position is the script as it stands at a choice, with a `Pause` that leads back to the start of its step. A
move takes the step back and runs it again with one more answer. `cursors/compiled/scripts` does the same in
machine code.
"""

import abc
import dataclasses
import functools
import reprlib
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from playout.contract import glue
from playout.contract.declarations import declared
from playout.contract.errors import GameError, GameOverError
from playout.contract.game import CHANCE, Game
from playout.contract.move_text import illegal_move
from playout.contract.objects.reach import reach_in, reach_of
from playout.contract.objects.walking import walk
from playout.contract.scripts.edits import is_called_by_hand, refuse_lost_edits
from playout.contract.scripts.frames import first_line_of_step
from playout.contract.scripts.pause import Answer, Pause, place_of, places_of_firsts
from playout.contract.scripts.redrawing import move_redraws_up, redraw_at_pause
from playout.contract.scripts.running import Answerer, NoBot, Run, rewind, run_on
from playout.contract.scripts.undoing import Former, Memory, overlap, overwritten, undo
from playout.contract.turns import is_value
from playout.contract.values import canonical

T = TypeVar("T")
_RESERVED = ("moves", "play", "chances", "choose", "chance", "moves_for", "sample_move")


class _Starting(abc.ABCMeta):
    def __new__(cls, name: str, bases: tuple[type, ...], space: dict[str, Any], /, **keywords: Any) -> Any:
        # A class from a call of `type` or from `exec` would otherwise pass for the standard library's.
        if space.get("__module__", "builtins") == "builtins":
            space = space | {"__module__": sys._getframe(1).f_globals.get("__name__", "__main__")}
        return super().__new__(cls, name, bases, space, **keywords)

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        """A new script runs up to its first choice, once the last `__init__` has returned."""
        script = super().__call__(*arguments, **keywords)
        _require_script_form(script)
        script.player = script.player  # on the instance, so that a step can be taken back to it
        _start(script, has_chance=reach_in(script).has_name("chance"))
        return script


class Script(Game, metaclass=_Starting):
    """A game that is written as a loop. Write `step`, `is_over` and `score`.

    The game is `while not self.is_over(): self.step()`. Its moves are the answers to `choose` and `chance`.
    """

    _pause: Any = None  # a `Pause`, or a `Run` while `step` is running
    _playout_rules = ("step",)  # what `play` calls

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        for name, wrap in _WRAPPERS.items():
            own: Any = getattr(cls, name, None)
            if callable(own) and own is not Game.is_over and not hasattr(own, "_playout_minds_pauses"):
                wrapper: Any = functools.wraps(own)(wrap(own))
                wrapper._playout_minds_pauses = True
                setattr(cls, name, wrapper)

    def step(self) -> None:
        """Play on: one turn, or the whole game. It is run again from its start to reach each choice."""
        raise NotImplementedError

    def choose(self, player: int, options: Iterable[T], question: str = "", *, bot: Any = NoBot) -> T:
        """The option that the seat `player` picks. Equal options count as one.

        People are shown the `question`. Playouts answer with `bot`, or else at random.
        """
        option: T = _run_of(self).ask(player, options, None, question, bot)
        return option

    def chance(self, pairs: Iterable[tuple[T, float]] | Mapping[T, float]) -> T:
        """One outcome from `(outcome, probability)` pairs, or from a dict of them."""
        run = _run_of(self)
        outcome: T = run.ask(CHANCE, *run.outcomes(pairs), "", NoBot)
        return outcome

    def question(self) -> str:
        """What the waiting choice asks, for people to read."""
        return str(_pause_of(self).question) if is_paused(self) else ""

    def moves(self) -> list[Any]:
        """The options of the waiting choice."""
        options = _pause_of(self).options if is_paused(self) or not self.is_over() else []
        return [options[first] for first in dict.fromkeys(places_of_firsts(options))]

    def chances(self) -> list[tuple[Any, float]]:
        """The outcomes of the waiting `chance`, with their probabilities."""
        pause, shares = _pause_of(self), dict[int, float]()
        for first, share in zip(places_of_firsts(pause.options), pause.odds or (), strict=False):
            shares[first] = shares.get(first, 0.0) + share
        return [(pause.options[first], share) for first, share in shares.items()]

    def play(self, move: Any) -> None:
        """Answer the waiting choice, and run on to the next one."""
        pause = _pause_of(self)
        options = pause.options
        if (place := place_of(move, options)) is None:
            raise illegal_move(reprlib.repr(move), [*map(reprlib.repr, self.moves())])
        if is_called_by_hand():
            refuse_lost_edits(self)
        values = frozenset(options) if all(map(is_value, options)) else None
        log = *pause.log, Answer(self.player, len(options), place, values)
        answered = dataclasses.replace(rewind(self), log=log, chosen=[*pause.chosen, options[place]])
        run_on(self, answered, has_chance=pause.has_chance)

    def _playout_play_on(self, answerer: Answerer) -> None:
        """Play to the end in one go, or until the `answerer` has no answer."""
        pause = _pause_of(self)
        run_on(self, rewind(self), answerer, has_chance=pause.has_chance)

    def _playout_refuse_lost_edits(self) -> None:
        if is_paused(self):
            refuse_lost_edits(self)

    def _playout_unrepeatable(self, varying: str) -> str:
        """What is wrong, if the same answers have led to positions that differ in that attribute."""
        fault = "asks differently" if varying == "self._pause" else f"gives `{varying}` another value"
        line = self._pause.line if self._pause else first_line_of_step(self)
        return (
            f"{type(self).__name__}.step() {fault} when it is run again, at {line}. It depends on undeclared "
            "randomness, or on something outside the game."
        )

    def _playout_unused_hooks(self) -> set[str]:
        is_waiting = isinstance(self._pause, Pause | Run)
        has_chance = self._pause.has_chance if is_waiting else reach_of(type(self)).has_name("chance")
        return set() if has_chance else {"chances"}


def _require_script_form(script: Any) -> None:
    cls = type(script)
    for name in ("step", "is_over", "score"):
        if getattr(cls, name) is getattr(Script, name):
            raise GameError(f"{cls.__name__} has no {name} method. A script needs step, is_over and score.")
    if "step" in vars(script):
        raise GameError(f"{cls.__name__} has an attribute `step`, which hides its method. Use another name.")
    for name in _RESERVED:
        own: Any = getattr(cls, name, None)
        if getattr(own, "unnoted", own) is not getattr(Script, name, None) or name in vars(script):
            raise GameError(
                f"{cls.__name__} has a `{name}` of its own, which a script cannot use. Its moves are the "
                "answers to choose() and chance() in its step method. Use another name."
            )
    if hasattr(type(cls.player), "__get__"):
        raise GameError(f"{cls.__name__}.player is computed, but a script sets it to the seat that it asks.")
    if cls.copy is not Game.copy:
        raise GameError(
            f"{cls.__name__} has a copy() of its own, which would lose the step that is waiting. Delete it. "
            + glue.COPY.format(name=cls.__name__)
        )


def _start(script: Any, *, has_chance: bool) -> None:
    run_on(script, None, has_chance=has_chance)
    if script._pause:
        script._pause.unedited = Memory(script, is_for_undoing=False)


def _run_of(script: Any) -> Run:
    if type(run := script._pause) is not Run:
        raise GameError(
            f"{type(script).__name__} asks for a choice outside step(). Only what step() calls may do that: "
            "not __init__, another method of the game, or a copy that the step has made."
        )
    return run


def is_paused(script: Any) -> bool:
    """Whether a choice is waiting. If the position has been set up by hand, its step begins again."""
    pause = script._pause
    if type(pause) is not Pause:
        return False
    if (pause.unedited or pause.edits) and (edits := pause.note_edits()):
        _start_again(script, pause, edits)
    return script._pause is not None


def _start_again(script: Any, pause: Pause, edits: list[Former]) -> None:
    # The step's own `player` is hidden by that of the choice.
    changes = [one._replace(attributes={**one.attributes}) for one in pause.changes or ()]
    if any(one.holder is script and "player" in one.attributes for one in edits):
        for one in changes:
            if one.holder is script:
                one.attributes.pop("player", None)
    if both := overlap(edits, changes):
        raise _lost_edit(script, both)
    edited = Memory(script, is_for_undoing=False)
    pause.changes = changes
    rewind(script)
    kept = {id(visit.value) for visit in walk(script, reach_of(type(script)).shared)}
    # The step will make its own objects anew.
    held = {*map(id, edited.objects)}
    lost = next((one for one in edits if id(one.holder) in held - kept), None)
    if not lost:
        _start(script, has_chance=pause.has_chance)
        lost = overwritten(edits, edited.changes())
    if lost:
        undo(edited.changes())
        raise _lost_edit(script, lost)


def _lost_edit(script: Any, edit: Former) -> GameError:
    path = next((visit.path() for visit in walk(script) if visit.value is edit.holder), "self")
    path += "".join(f".{name}" for name in [*edit.attributes][:1])
    return GameError(
        f"`{path}` has been edited, but {type(script).__name__}.step() changes it too before its first "
        "choice, so the edit would be lost. Set it up in __init__."
    )


def _pause_of(script: Any) -> Pause:
    if is_paused(script):
        if script._pause.is_stale:
            move_redraws_up(script)
        return script._pause  # type: ignore[no-any-return]
    if script._pause is None and script.is_over():
        raise GameOverError("the game is over, so no choice is waiting")
    raise GameError(
        f"This {type(script).__name__} has no choice waiting: it is inside step(), is a copy that was made "
        "there, or its step has raised."
    )


# The user's methods, made to mind a step that waits


def _is_over_between_steps(own: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def is_over(self: Any) -> Any:
        return False if is_paused(self) else own(self)

    return is_over


def _key_with_answers(own: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def key(self: Any) -> Any:
        return with_waiting_step(self, own)

    return key


def with_waiting_step(script: Any, key: Callable[[Any], Any]) -> Any:
    """The attributes do not show how far a step has come, nor what its variables hold."""
    if not is_paused(script):
        return key(script)
    pause = script._pause
    if declared(script, "stochastic") or hasattr(type(script), "resample"):
        return key(script), pause.mark
    return key(script), pause.mark, pause.first_key, canonical(pause.chosen)


def _logged_resample(own: Callable[[Any, int, Any], Any]) -> Callable[[Any, int, Any], Any]:
    def resample(self: Any, player: int, rng: Any) -> Any:
        return redraw(self, own, player, rng)

    return resample


def redraw(script: Any, resample: Callable[[Any, int, Any], Any], seat: int, rng: Any) -> Any:
    if not is_paused(script):
        return resample(script, seat, rng)
    returned = redraw_at_pause(script, resample, seat, rng)
    if script._pause.is_stale and seat == script.player:  # the variables count in this seat's view
        move_redraws_up(script)
    return returned


_WRAPPERS: dict[str, Callable[[Any], Any]] = {
    "is_over": _is_over_between_steps,
    "key": _key_with_answers,
    "resample": _logged_resample,
}
