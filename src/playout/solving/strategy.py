"""`playout.Strategy`"""

import dataclasses
import functools
import hashlib
import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from playout.adapters._openspiel_solving import as_solvable, openspiel_name
from playout.api.live_game import LiveGame
from playout.arena.seats import Seated
from playout.arena.setups import Setups, Start
from playout.contract import turns
from playout.contract.arguments import require_count
from playout.contract.cursor import OVER
from playout.contract.errors import FileError, GameOverError, StrategyError
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.traits import traits_of
from playout.cursors.histories.knowledge import Knowledge, is_recalled, knowledge_for
from playout.cursors.histories.plain import History
from playout.engine.driver.sequence_form import Measure
from playout.native.rng import Rng
from playout.solving import files, origins, table
from playout.solving.deals import Deals, deals_of
from playout.solving.files import Contents
from playout.solving.odds import Odds
from playout.solving.table import Row

if TYPE_CHECKING:
    from playout.solving.tree import GameTree

_SHOWN_ROWS, _SAVED_ROWS = 40, 200


class Strategy:
    """How both seats play a solved game: the probability of each move in each situation.

    It is a player for `match`, `study` and `exploitability`, and prints as a table.
    """

    def __init__(
        self, _contents: Contents, _setups: Setups | None = None, _deals: Deals | None = None
    ) -> None:
        """Get one from `playout.equilibrium` or `Strategy.load`."""
        self._contents, self._setups, self._deals = _contents, _setups, _deals
        self._knowing: dict[tuple[type, str | None], Knowledge] = {}

    @classmethod
    def _from_tree(cls, tree: "GameTree", best: Measure | None, *, is_sampled: bool) -> "Strategy":
        odds = Odds.of(tree.form, best.policies if best else tree.form.average()[0])
        contents = Contents(
            game=tree.name,
            values=best and (best.value, tree.score_sum - best.value),
            exploitability=best and best.exploitability,
            situations=tree.form.set_count,
            is_sampled=is_sampled,
            senses=tree.knowledge.senses,
            odds=odds,
        )
        return cls(contents, tree.setups, tree.deals)

    @property
    def game(self) -> str:
        """The name of the game."""
        return self._contents.game

    @property
    def values(self) -> tuple[float, float] | None:
        """Each seat's mean score when both play by it. None if the game was too large to measure."""
        return self._contents.values

    @property
    def exploitability(self) -> float | None:
        """What a best reply wins against it, as a mean over the seats. None if that could not be measured."""
        return self._contents.exploitability

    @property
    def situations(self) -> int:
        """The number of information sets, of both seats."""
        return self._contents.situations

    @property
    def sampled(self) -> bool:
        """Whether the game was sampled, because its tree was too large to list."""
        return self._contents.is_sampled

    def policy(
        self, state: Game, moves: Iterable[Any] = (), *, player: int | None = None
    ) -> dict[Any, float]:
        """The probability of each legal move, after some moves and outcomes from the start `state`.

        Where both move at once, `player` says whose choice is meant. A move that cannot be hashed is given
        by its name.
        """
        live = LiveGame(as_solvable(state), 0)
        self._knowledge_of(live.state)
        live.keep_past()
        for move in moves:
            if live.state.is_over():
                break
            live.play(turns.legal_form(live.state, live.traits, move))
        mover = live.state.player
        if live.state.is_over():
            raise GameOverError("the game is over after those moves, so there is nothing to choose")
        if mover == CHANCE:
            raise ValueError("chance moves after those moves: add its outcome to them")
        if player not in ((0, 1) if mover == SIMULTANEOUS else (None, mover)):
            who = "both seats move at once" if mover == SIMULTANEOUS else f"seat {mover} moves"
            raise ValueError(f"{who} here, so player cannot be {player!r}")
        legal, odds = self._odds_in(live, mover if player is None else player)
        return dict(zip((_hashable(live.state, move) for move in legal), odds, strict=True))

    def rows(self) -> Iterator[Row]:
        """The rows of its table, the earliest first: `seat`, `position`, `moves` and `plays`.

        Situations that the seat's own play hardly ever leads to are left out.
        """
        if not self._setups:
            return iter(self._contents.rows)
        knowledge = self._knowledge_of(self._setups.first)
        self._deals = self._deals or deals_of(self._setups, knowledge)
        return table.rows_of(knowledge, self._deals, self._contents.odds)

    def table(self, rows: int | None = _SHOWN_ROWS) -> str:
        """Its first `rows` rows as text, or with None all of them."""
        return table.as_text(self._heading, *self._first_rows(rows))

    def _first_rows(self, most: int | None) -> tuple[list[Row], bool]:
        """And whether there are more."""
        limit = sys.maxsize - 1 if most is None else require_count("rows", most, least=0)
        limit = limit if self._setups else min(limit, _SAVED_ROWS)
        rows = [*itertools.islice(self.rows(), limit + 1)]
        return rows[:limit], len(rows) > limit

    @property
    def _heading(self) -> str:
        heading = f"A strategy for {self.game}, with {self.situations:,} situations."
        if self.values is None or self.exploitability is None:
            return f"{heading} It was sampled, and its exploitability has not been measured."
        first, second = (f"{round(value, 10):+z.4g}" for value in self.values)
        return f"{heading} Values by seat: {first}, {second}. Exploitability: {self.exploitability:.2g}."

    def __str__(self) -> str:
        return self.table()

    def __repr__(self) -> str:
        return f"<{self._heading}>"

    def _repr_html_(self) -> str:
        return table.as_html(self._heading, *self._first_rows(_SHOWN_ROWS))

    # Files

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it to a file, which holds numbers and text and no code."""
        rows = [*itertools.islice(self.rows(), _SAVED_ROWS + 1)]
        files.write(path, dataclasses.replace(self._contents, origin=self._origin, rows=rows))

    @classmethod
    def load(cls, path: str | os.PathLike[str], state: Start | None = None) -> "Strategy":
        """Read a saved strategy. It refuses a game whose rules have changed: here, if `state` is given.

        Without `state`, its table has only the first rows.
        """
        strategy = cls(files.read(path))
        if state is not None:
            setups = Setups(as_solvable(state), 0)
            try:
                strategy._require_fit(setups.first)
            except StrategyError as error:
                raise FileError(path, f"does not fit: {error}".rstrip(".")) from None
            strategy._setups = setups
        return strategy

    @functools.cached_property
    def _origin(self) -> dict[str, Any]:
        if self._contents.origin or not self._setups:
            return self._contents.origin
        return origins.origin_for(self._setups, self._contents.senses)

    # As a player

    @functools.cached_property
    def name(self) -> str:
        """What matches call it. A record resumes only with the same one."""
        return f"strategy {hashlib.sha256(self._contents.odds.as_bytes()).hexdigest()[:8]}"

    def seat(self, start: Game, seed: int, place: int) -> Seated:
        """Used by matches, to have it play one game."""
        self._require_fit(start)
        return _Mixing(self, Rng(seed))

    def __getstate__(self) -> dict[str, Any]:
        """A match's workers need no setups, which need not pickle."""
        contents = dataclasses.replace(self._contents, origin=self._origin)
        return {"_contents": contents, "_setups": None, "_deals": None, "_knowing": {}}

    def _knowledge_of(self, state: Game) -> Knowledge:
        if change := origins.change_since(self._origin, self.game, state):
            raise StrategyError(f"this strategy is for {change}. Solve the game again.")
        if (kind := (type(state), openspiel_name(state))) not in self._knowing:
            self._knowing[kind] = knowledge_for(state, traits_of(state), self._contents.senses)
        return self._knowing[kind]

    def _require_fit(self, start: Game) -> None:
        knowledge = self._knowledge_of(start)
        if is_recalled(start):
            return
        here = History.at_start(knowledge, start)
        while here.mover == CHANCE:
            here = here.after(here.odds.index(max(here.odds)))
        if here.mover != OVER:
            self._odds_at(here)

    def _odds_at(self, here: History) -> list[float]:
        if odds := self._contents.odds.at(here.key, here.codes):
            return odds
        self._require_sampled()
        return [1 / len(here.codes)] * len(here.codes)

    def _require_sampled(self) -> None:
        """Only sampling leaves situations out. In those the moves are random."""
        if not self.sampled:
            raise StrategyError(
                f"this strategy was solved from another start of {self.game}, and does not cover this one. "
                "Solve from this position, or if setups vary from a function that makes one of a seed."
            )

    def _odds_in(self, live: LiveGame, seat: int) -> tuple[list[Any], Sequence[float]]:
        """The seat's legal moves, and their probabilities. The keys hold only what it has perceived."""
        assert live.past is not None
        past = () if is_recalled(live.state) else live.past
        states = [*(state for state, _ in past), live.state]
        here = History.at_start(self._knowledge_of(states[0]), states[0])
        for (state, move), result in zip(past, states[1:], strict=True):
            for part in move if state.player == SIMULTANEOUS else [move]:
                here = here.after(turns.place_among(here.moves, part) or 0, result)
        here = here if here.mover == seat else here.after(0)  # seat 1 does not see this part of a joint move
        return here.moves, self._odds_at(here)

    def _advice_in(self, live: LiveGame, seat: int) -> str:
        return table.as_words(table.by_name(live.state, *self._odds_in(live, seat)))

    def _choice_in(self, live: LiveGame, seat: int, rng: Rng) -> Any:
        """A move that is made of the objects of the true position."""
        legal, odds = self._odds_in(live, seat)
        return legal[turns.draw_index(odds, rng.random())]


def _hashable(state: Game, move: Any) -> Any:
    try:
        hash(move)
    except TypeError:
        return turns.name_of(state, move)
    return move


@dataclasses.dataclass
class _Mixing(Seated):
    strategy: Strategy
    rng: Rng

    def attend(self, live: LiveGame) -> None:
        self._live = live
        live.keep_past()

    def choose(self, state: Game, seat: int) -> Any:
        move = self.strategy._choice_in(self._live, seat, self.rng)
        return turns.carried_over(self._live.state, state, self._live.traits, move, seat)
