"""Trains a policy for a game with secrets or joint moves. `engine/network/actor.py` has its self-play."""

from playout.contract.inputs import MOST_CARD_MOVES, MOST_TOKENS, ROWS_OF_CARD_MOVE, Reading, Viewpoint
from playout.contract.validation import MOST_MOVES
from playout.engine.network.training import TASK_SAMPLES, Tasks
from playout.learning.starts import Starts
from playout.learning.survey import Survey
from playout.learning.trainer import Trainer
from playout.learning.view_survey import survey_views

_REHEARSED_TASKS = 60
_RATE, _LAST_RATE = 0.002, 0.01  # the first learning rate, and the share of it that is left at the end
_TRACE = 0.9  # the lambda of TD(lambda)
_POLICY_WEIGHT = 4.0  # of the policy's slopes, beside those of the values
# The bonus for entropy over all of a seat's decisions in a game, as a share of the spread of the scores.
_FIRST_BONUS, _LAST_BONUS = 0.25, 0.05
# Likewise, the random moves that it is made to try. A bid that is bad until one has learned to play for it
# would otherwise be given up for good.
_FIRST_TRIES = 1.0
_TRYING = 0.8  # the share of training after which there are none
_MOST_FLOOR = 0.3  # and the most that they may be of all moves


def reading_of_views(starts: Starts, found: Survey) -> Reading:
    codec = starts.first.rules.codec
    forms, shares_tokens, shares_moves, cards = survey_views(found, starts.traits, codec)
    fields = codec.parts, codec.is_real, codec.dtype
    return Reading(
        forms, viewpoint=Viewpoint(shares_tokens, shares_moves, starts.traits.rebuilds, fields, cards)
    )


class PolicyTrainer(Trainer):
    def _rehearse(self) -> tuple[list[int], float]:
        """Each sample is learned from once."""
        self._descent.entropy_bonus = _FIRST_BONUS
        tasks = Tasks(sampling=1 << 62)  # the learner has only its address, so a name must keep it alive
        learner = self._learner(tasks, 0, 1)
        learner.make_ring(MOST_TOKENS + 1, 0, 0, 0)
        learner.work(_REHEARSED_TASKS)
        self._decisions = learner.player.ring.made / max(learner.player.games, 1)
        return learner.row_counts() or [1], 1.0

    def _make_rings(self, rows: int, batch: float) -> None:
        moves = min(4 * self._found.widest + ROWS_OF_CARD_MOVE * MOST_CARD_MOVES, MOST_MOVES)
        for learner in self._learners:
            learner.make_ring(MOST_TOKENS + 1, moves, 0, 0)

    def _prepare(self, done: float) -> None:
        players = [learner.player for learner in self._learners]
        if (games := sum(own.games for own in players)) >= TASK_SAMPLES:
            self._decisions = sum(own.ring.made for own in players) / games
        bonus = _FIRST_BONUS * (_LAST_BONUS / _FIRST_BONUS) ** done
        decisions = max(self._decisions / self.traits.players, 1)
        self._descent.entropy_bonus = bonus / decisions
        self._descent.floor = min(_FIRST_TRIES / decisions, _MOST_FLOOR) * max(1 - done / _TRYING, 0)
        self._descent.move_weight, self._settings.trace, self._tasks.is_paused = _POLICY_WEIGHT, _TRACE, False
        self._parameters.set_rate(_RATE * (1 - (1 - _LAST_RATE) * done))
