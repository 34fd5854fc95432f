"""Trains a policy for a game with secrets or joint moves. `engine/network/actor.py` has its self-play."""

from playout.contract.inputs import MOST_TOKENS, Reading, Viewpoint
from playout.contract.validation import MOST_MOVES
from playout.engine.network.training import TASK_SAMPLES, Tasks
from playout.learning.starts import Starts
from playout.learning.survey import Survey
from playout.learning.trainer import Trainer
from playout.learning.view_survey import survey_views

_REHEARSED_TASKS = 60
_RATE, _LAST_RATE = 0.002, 0.01  # the first learning rate, and the share of it that is left at the end
_TRACE = 0.8  # the lambda of TD(lambda)
_POLICY_WEIGHT = 2.0  # of the policy's slopes, beside those of the values
# The bonus for entropy over all of a seat's decisions in a game, as a share of the spread of the scores.
_FIRST_BONUS, _LAST_BONUS = 0.25, 0.05


def reading_of_views(starts: Starts, found: Survey) -> Reading:
    forms, shares_tokens, shares_moves = survey_views(found, starts.traits)
    codec = starts.first.rules.codec
    fields = codec.parts, codec.is_real, codec.dtype
    return Reading(forms, viewpoint=Viewpoint(shares_tokens, shares_moves, starts.traits.rebuilds, fields))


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
        for learner in self._learners:
            learner.make_ring(MOST_TOKENS + 1, min(4 * self._found.widest + 64, MOST_MOVES), 0, 0)

    def _prepare(self, done: float) -> None:
        players = [learner.player for learner in self._learners]
        if (games := sum(own.games for own in players)) >= TASK_SAMPLES:
            self._decisions = sum(own.ring.made for own in players) / games
        bonus = _FIRST_BONUS * (_LAST_BONUS / _FIRST_BONUS) ** done
        self._descent.entropy_bonus = bonus / max(self._decisions / self.traits.players, 1)
        self._descent.move_weight, self._habits.trace, self._tasks.is_paused = _POLICY_WEIGHT, _TRACE, False
        self._parameters.set_rate(_RATE * (1 - (1 - _LAST_RATE) * done))
