"""The games of a study, and the notes taken during one. This is what runs in a worker process.

A *table* is a pairing of two budgets. Equal searches play at the main table, and random players at the next.
The remaining tables form the *ladder*, on which unequal budgets meet to measure skill. If a side
seems favoured at the main table, equal searches with a larger budget play *rechecks*.
"""

import collections
import re
import traceback
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from playout.arena.referee import Fixture, Referee, is_out_of_room
from playout.arena.setups import round_seeds, seeding_global_generators
from playout.contract import turns
from playout.contract.errors import GameError, describe_route, route_of
from playout.contract.validation import Turn
from playout.contract.values import without_addresses

_STEP, _LEAST_BUDGET = 10, 4  # of the ladder, in simulations
_FIRST_WORD = re.compile(r"[^\W\d]{2,}")
MAIN, RANDOM = 0, 1  # the first two tables. The ladder's follow
LEGAL, CHOSEN, AT_RANDOM, FORCED = range(4)  # the figures in `StudyGame.uses`
FIRST_RECHECK = 1 << 40  # the number of that game, beyond those of the tables


class Table(NamedTuple):
    """The budgets of A, which takes each seat in turn, and of B. With 0 a player moves at random."""

    a: int
    b: int


def tables_for(simulations: int) -> list[Table]:
    """Each budget of the ladder meets the one below it. At the last table the full one meets random play."""
    if not simulations:
        return [Table(0, 0)]
    budgets = [simulations]
    while budgets[0] // _STEP >= _LEAST_BUDGET:
        budgets.insert(0, budgets[0] // _STEP)
    steps = [*map(Table, budgets, [0, *budgets])]
    return [*dict.fromkeys([Table(simulations, simulations), Table(0, 0), *steps, Table(simulations, 0)])]


@dataclass(frozen=True)
class StudyGame:
    """One finished game. Away from the main table, only the scores and the length are kept.

    Games are numbered across the tables in turn, so a game's table is `number` modulo their count.

    `uses` has four figures for a move's name: the choices in which it was legal, those in which it was
    chosen, the times that random play would have chosen it, and the turns in which it was forced. `kinds` has
    the same for the first words of names.
    """

    number: int
    scores: list[float]
    length: int
    moves: list[str] = field(default_factory=list)
    choices: list[int] = field(default_factory=list)  # the number of legal moves at each decision
    uses: dict[str, list[float]] = field(default_factory=dict)
    kinds: dict[str, list[float]] = field(default_factory=dict)
    forecasts: list[list[float]] = field(default_factory=list)  # each is [turn, seat, *expected scores]


class FailedGameError(GameError):
    """A game of the study with `seed` failed. `moves` lead to the fault from the setup with `setup_seed`."""

    seed: int
    setup_seed: int | None


def kind_of(name: str) -> str:
    """A move name's first word, such as GUARD for GUARD>1?KING. A name without one, like e4, stays whole."""
    return word[0] if (word := _FIRST_WORD.match(name)) else name


def play_study_game(fixtures: list[Fixture], longest: int, number: int) -> StudyGame:
    """The fixtures are those of the tables, and last that of the rechecks."""
    tables, is_recheck = len(fixtures) - 1, number >= FIRST_RECHECK
    at_table, table = (number, tables) if is_recheck else divmod(number, tables)
    # Between equal players, a second game on the same deal would tell little.
    own_round = at_table if table <= RANDOM or is_recheck else None
    referee = _NoteTaker(fixtures[table], at_table, own_round, longest, takes_notes=table == MAIN)
    try:
        with seeding_global_generators(round_seeds(fixtures[table].seed, at_table).global_generators):
            played = referee.run()
    except (Exception, SystemExit) as error:
        if is_out_of_room(error):
            raise
        raise referee.failure(error) from error
    assert played.scores is not None
    if table != MAIN:
        return StudyGame(number, played.scores, referee.length)
    notes = referee.choices, referee.uses, referee.kinds, referee.forecasts
    return StudyGame(number, played.scores, referee.length, played.moves, *notes)


class _NoteTaker(Referee):
    """A study's referee. All players are Playout's own, so any failure is the game's and nobody forfeits."""

    def __init__(
        self, fixture: Fixture, number: int, round_number: int | None, longest: int, *, takes_notes: bool
    ) -> None:
        super().__init__(fixture, number, round_number)
        self._takes_notes, self._longest, self._traits = takes_notes, longest, fixture.setups.traits
        self._searched: list[Any] | None = None  # the moves by which a search went on to a fault
        self.choices: list[int] = []
        self.uses: dict[str, list[float]] = {}
        self.kinds: dict[str, list[float]] = {}
        self.forecasts: list[list[float]] = []

    def take_turn(self, turn: Turn) -> None:
        if self.length == self._longest:
            raise GameError(
                f"{self._traits.name} is not over after {self._longest:,} turns, and may never end. "
                "Have is_over() stop at a limit, or raise `longest`."
            )
        if self.fixture.opening and self._opening is None:
            raise GameError(
                f"{self._traits.name} was over within each opening of {self.fixture.opening:,} random turns "
                "that was tried. Choose a shorter `opening`."
            )
        super().take_turn(turn)

    def ask(self, turn: Turn, seat: int, legal: list[Any]) -> Any:
        is_forced = len(legal) == 1
        move = legal[0] if is_forced else super().ask(turn, seat, legal)
        if not self._takes_notes:
            return move
        if not is_forced and (result := self.seated[seat].result):
            self.forecasts.append([self.length, seat, *result.values])
        if turn != Turn.SAMPLED:
            # An object's default name has its address, which no other game would share.
            *names, chosen = [
                without_addresses(turns.name_of(self.live.state, one)) for one in (*legal, move)
            ]
            self.choices.append(len(legal))
            _note_choice(self.uses, names, chosen)
            _note_choice(self.kinds, [*map(kind_of, names)], kind_of(chosen))
        return move

    def blame(self, seat: int, error: BaseException, reason: str | None = None) -> BaseException:
        self._searched = route_of(error)
        return error

    def failure(self, error: BaseException) -> FailedGameError:
        fixture, traits = self.fixture, self._traits
        lines = [str(error.args[0]) if isinstance(error, GameError) else _describe(traits.name, error)]
        setup_seed, moves = fixture.setups.seed_of(self.round), self.played
        lines.append(f"A study with seed {fixture.seed} and the same settings meets this again.")
        if fixture.setups.vary:
            lines.append(f"The game starts from the setup with seed {setup_seed}.")
        if traits.stochastic or (traits.hidden and not fixture.setups.vary):
            lines.append("Its luck came from the study's seed, so the moves alone may lead elsewhere.")
        if self._searched and (traits.hidden or traits.stochastic):
            lines.append(
                f"A search met it in a position that it had redrawn. {describe_route(self._searched)}"
            )
            lines.append("That search began in the real game.")
        else:
            moves = [*moves, *(self._searched or ())]
        if not moves:
            lines.append(describe_route(moves))
        failure = FailedGameError("\n".join(lines), moves)
        failure.seed, failure.setup_seed = fixture.seed, setup_seed
        return failure


def _note_choice(uses: dict[str, list[float]], names: list[str], chosen: str) -> None:
    counts = collections.Counter(names)
    for name, count in counts.items():
        figures = uses.setdefault(name, [0, 0, 0, 0])
        if len(counts) == 1:
            figures[FORCED] += 1
        else:
            figures[LEGAL] += 1
            figures[CHOSEN] += name == chosen
            figures[AT_RANDOM] += count / len(names)


def _describe(game: str, error: BaseException) -> str:
    """A traceback does not cross from a worker, so its last line goes into the text."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    file = "" if frame.filename.startswith("<") else f" of {frame.filename}"  # code sent by value has none
    return f"{game} raised {type(error).__name__}: {error} (in {frame.name}, line {frame.lineno}{file})"
