"""A game that is really being played, as in a match: its luck, and what each seat may see of it."""

import collections
from collections.abc import Iterator, Sequence
from typing import Any

from playout.api.planning import seeds_from
from playout.contract import turns, validation
from playout.contract.errors import GameError, PlayoutError
from playout.contract.game import CHANCE, Game
from playout.contract.objects.pairing import with_copy
from playout.contract.randomness import drawing_from, following, with_fresh_luck
from playout.contract.replaying import resample
from playout.contract.roots import require_faithful_root
from playout.contract.traits import Traits, traits_of
from playout.export.guesses import few_versions_of, versions_of
from playout.export.masking import view_of
from playout.native.rng import Rng

RESIGN = object()  # in place of a move
_SHUFFLES = 8  # rounds in which every seat's unseen part is redrawn


class ForfeitError(PlayoutError):
    """A player cannot go on. The message follows the player's name, as in "played the illegal move A1"."""


class LiveGame:
    """Holds the true position, and draws all its luck from one seed.

    Each seat has a sequence of draws to itself. Two games on one seed thus give a seat the same dice,
    however differently they are played.
    """

    def __init__(self, start: Game, seed: int) -> None:
        self.traits = traits_of(start)
        require_playable(self.traits)
        require_faithful_root(start, self.traits)
        self.state: Game = with_fresh_luck(start, seed) if self.traits.stochastic else start.copy()
        self._seed = seed
        self._seat = CHANCE  # who made the latest decision. The draws that follow it are theirs
        self._latest: tuple[Game, Any] | None = None  # hidden games: the previous position and move
        self._draws = collections.Counter[int]()  # by seat
        self.past: tuple[tuple[Game, Any], ...] | None = None  # see `keep_past`

    def copy(self) -> "LiveGame":
        """A snapshot to go back to. It has the same luck ahead of it."""
        twin = LiveGame(self.state, self._seed)
        twin._seat, twin._draws, twin._latest = self._seat, self._draws.copy(), self._latest
        twin.past = self.past
        if self.traits.stochastic:
            twin.state = with_fresh_luck(self.state, self._seed + self._draws.total())
        return twin

    def keep_past(self, earlier: Sequence[tuple[Game, Any]] = ()) -> None:
        """Keep each position and move from now on. They tell a strategy what a seat has perceived."""
        self.past = self.past or tuple(earlier)

    def _luck(self) -> Rng:
        """A generator for the seat's next draw. Only the seed, the seat and its count of draws decide it."""
        self._draws[self._seat] += 1
        key = self._seed << 40 | self._draws[self._seat] << 8 | self._seat & 0xFF
        return Rng(seeds_from(key, 1)[0])

    def shuffle(self) -> None:
        """Redraw all that is not seen by every seat."""
        rng = self._luck()
        for _ in range(_SHUFFLES if self.traits.hidden else 0):
            for seat in range(self.traits.players):
                resample(self.state, self.traits, seat, rng)

    def outcome(self) -> Any:
        """What chance does here. It is not played yet."""
        return turns.random_move(self.state, self.traits, self._luck())

    def outcomes(self) -> Iterator[Any]:
        """What chance does up to the next decision. The caller plays each outcome before it gets the next."""
        for _ in range(validation.LONGEST_GAME):
            if self.state.is_over() or self.state.player != CHANCE:
                return
            yield self.outcome()
        raise validation.endless(self.traits.name, CHANCE)

    def play(self, move: Any) -> None:
        if self.state.player != CHANCE:
            self._seat = int(self.state.player)
        self._latest = with_copy(self.state, move) if self.traits.hidden else None
        if self.past is not None:
            self.past += (self._latest or with_copy(self.state, move),)
        if not self.traits.stochastic:
            validation.play(self.state, move)
            return
        luck = self._luck()
        untouched = luck.state
        with following(self.state, luck):
            validation.play(self.state, move)
        # `versions` must not replay a move that drew random numbers, since they would come out differently.
        self._latest = self._latest if luck.state == untouched else None

    def view(self, seat: int, rng: Rng) -> Game:
        return view_of(self.state, self.traits, seat, rng)

    def versions(self, seat: int) -> list[Game]:
        """What the position may be, for all that `seat` knows.

        At the end, secrets come out only if the result may hang on them: a folded hand stays hidden.
        """
        if not (self._latest and self.state.is_over()):
            return versions_of(self.state, self.traits, seat)
        (before, move), traits, rng = self._latest, self.traits, Rng(1)

        def endings(versions: list[Game]) -> list[Game]:
            steps = [(one, turns.carried_over(before, one, traits, move)) for one in versions]
            playable = [(one, own) for one, own in steps if turns.is_legal(one, traits, own)]
            for version, own in playable:
                with drawing_from(rng):
                    version.play(turns.legal_form(version, traits, own))
            return [version for version, _ in playable]

        own = endings(versions_of(before, traits, seat))
        rival = (seat + 1) % traits.players
        # In these the seat's own secrets are redrawn too.
        deals = [view_of(one, traits, rival, rng) for one in few_versions_of(before, traits, seat)]
        scores = validation.final_scores(self.state, traits)
        always_ends_alike = all(
            one.is_over() and validation.final_scores(one, traits) == scores for one in own + endings(deals)
        )
        return own if own and always_ends_alike else [self.state]


def require_playable(traits: Traits) -> None:
    if traits.costly:
        raise GameError(
            f"{traits.name} is costly, so a real game would pay for each move a second time, "
            "and get another answer. Play it on one Tree, with advance()."
        )


def searches_by_seat(traits: Traits) -> bool:
    """Whether a tree serves one seat alone."""
    return traits.hidden or "moves_for" in traits.hooks


def has_luck(traits: Traits) -> bool:
    """Whether two games can differ even if the players choose alike."""
    return traits.redrawn or "chances" in traits.hooks
