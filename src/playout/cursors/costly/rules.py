"""A costly game as a tree sees it: a plain game, played on replicas."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, cast

from playout.contract import turns, validation
from playout.contract.cursor import Walker
from playout.contract.game import Game
from playout.contract.objective import Objective
from playout.contract.traits import Traits, is_async
from playout.contract.validation import Turn
from playout.contract.values import canonical
from playout.cursors.costly.ledger import Ledger, Position, data_digest
from playout.cursors.costly.replica import Replica, replica_of
from playout.cursors.costly.spending import Spending
from playout.cursors.plain.calls import InterpretedWalker
from playout.cursors.plain.kept import PlainCalls, PlainRules

_BLANK = 0  # in place of a code, at a root that has not been described
_USUAL_PLAYOUT = 10  # moves: a guess, until a simulation has cost more


class CostlyRules(PlainRules):
    """Pruning leaves the ledger whole, so a node that grows again is not paid for again."""

    root: Replica

    def __init__(
        self, state: Game, traits: Traits, objective: Objective, *, keys: bool, labels: bool
    ) -> None:
        ledger = Ledger(state, traits, shares=keys)
        replica = replica_of(ledger, Position(state=ledger.origin))
        super().__init__(replica, traits, objective, None, keys=keys, labels=labels)
        self.ledger, self.positions.shared_parts = ledger, ledger.shared_parts
        # Hashes of the positions that this tree was begun from, before any member left a note on them.
        self.origins = [data_digest(state)]

    def walker(self, seed: int) -> Walker:
        return InterpretedWalker(self, seed, _Calls)

    def state(self, code: int) -> Game:
        """As in a plain game, but with no lock. Threads wait in the meter, where a deadline can end that."""
        if code not in self._states:
            state = self.menu_with(code).state.copy()
            state.play(self.move(code))
            self._states[code] = state
        return self._states[code]

    def position_bytes(self) -> int:
        return 0

    def keep_only(self, codes: Callable[[], Collection[int]]) -> None:
        super().keep_only(lambda: [code for code in codes() if code != _BLANK])

    def real(self, state: Any) -> Game:
        return cast("Replica", state).real

    def knows_moves(self, state: Any) -> bool:
        return cast("Replica", state).knows_its_moves

    def drop_calls(self) -> None:
        self.ledger.meter.cancel()

    def spending(self, **terms: Any) -> Spending:
        spending = Spending(self.ledger.meter.lock, usual_cost=_usual_cost(self.traits), **terms)
        game = type(self.ledger.origin)
        spending.may_leave_calls = any(is_async(getattr(game, name)) for name in self.traits.paid)
        return spending

    def pay_for_step(self, move: Any, state: Game | None) -> bool:
        """Make the calls that moving the root needs. False if `state` is not where the tree has gone."""
        with self.ledger.meter.charging(self.spending()):
            move, later = turns.legal_form(self.root, self.traits, move), self.root.copy()
            menu = self.menu([])
            is_new = state is not None and self.ledger.adopt(self.root.position, move, state)
            for code in self.codes_on(menu) if is_new else ():
                self._states.pop(code, None)
            later.play(move)
            if later.is_over() or self.traits.running_score:
                validation.final_scores(later, self.traits)
            if self.traits.running_score:
                validation.final_scores(self.root, self.traits)
        return not is_new

    def unused_sample(self, state: Any, line: Sequence[int]) -> list[Any]:
        """A list with a sample that is paid for but not in the tree, or an empty one.

        It may come from a playout, from a search that had ended, or from a node that was pruned.
        """
        used = self.menu(line).places or {}
        samples = self.ledger.samples(state.position)
        return next(([move] for move in reversed(samples) if canonical(move) not in used), [])


def _usual_cost(traits: Traits) -> int:
    """The calls that a simulation may be expected to need."""
    step = len(traits.paid & {"moves", "sample_move", "play", "is_over", "key"})
    judging = traits.players * bool(traits.paid & {"evaluate", "score"})
    return max(step * (1 if "evaluate" in traits.hooks else _USUAL_PLAYOUT) + judging, 1)


class _Calls(PlainCalls):
    rules: CostlyRules

    def describe(self) -> None:
        rules, cursor = self.rules, self.cursor
        if cursor.length:
            super().describe()
        elif rules.ledger.meter.may_call:
            super().describe()
            rules.awaits_root = False
        else:
            # Outside a search nothing may be paid for, so the root stays a blank unless it is over.
            rules.awaits_root = not (rules.root.knows("is_over") and rules.root.is_over())
            if rules.awaits_root:
                cursor.key, cursor.turn, cursor.count = 0, Turn.SAMPLED, 0
                cursor.player, self.moves[0] = max(rules.root.player, 0), _BLANK
            else:
                super().describe()

    def sample(self, state: Any) -> Any:
        if unused := self.rules.unused_sample(state, self.codes()):
            return unused[0]
        rng = self.playout.rng
        rng.state = self._rng_state.state
        try:
            return state.new_sample(rng)
        finally:
            self._rng_state.state = rng.state
