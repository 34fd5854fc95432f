"""Moving a tree's root on by one move, keeping what still holds."""

import itertools
import numbers
import reprlib
import warnings
from typing import Any

from playout.api.options import Options
from playout.api.planning import change_over, objective_for, seeds_from
from playout.contract import turns, validation
from playout.contract.cursor import Rules
from playout.contract.errors import IllegalMoveError, ObservationError, ObservationWarning
from playout.contract.game import Game
from playout.contract.lines import Replay, carried_line
from playout.contract.objects.comparing import first_difference, same
from playout.contract.objects.pairing import holds_part_of
from playout.contract.randomness import drawing_from
from playout.contract.rebuilding import belief_of
from playout.contract.solutions import Found, Solution, moves_of_root, sighting_of
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.contract.views import is_secret
from playout.engine.driver import belief
from playout.engine.driver.store import Belief, EdgeData, Evidence, Store
from playout.engine.driver.trace import sequel_labels
from playout.export.masking import view_of
from playout.native.rng import Rng

NOT_GIVEN: Any = object()  # None is an observation like any other
_FEWEST_PARTICLES, _MOST_PARTICLES = 1000, 20_000  # between these, a belief has one for each visit
_ATTEMPTS_PER_PARTICLE = 10  # to draw an observation, where the caller gives none
_GUESSES = 100  # at a hidden position, to find one in which a move is legal


def advance(
    store: Store, options: Options, move: Any, state: Game | None, observation: Any, *, keep: bool
) -> Store:
    """The store after a move. `state` is the position that it really led to, if the caller knows that."""
    rules, traits = store.rules, store.rules.traits
    # Some adapters' `resample` heeds all that a seat has seen, so that no particles need to remember it.
    resample_recalls = getattr(rules.root, "_resample_recalls", False)
    needs_belief = traits.observed and (store.belief or not resample_recalls)
    if traits.rebuilds:
        state = _rebuilt_after(store, options, move, observation) if state is None else state
    elif observation is not NOT_GIVEN or (needs_belief and state is None and options.player is not None):
        return _after_observation(store, options, move, state, observation)
    # The subtree is dropped if it would mislead the next search: its values ended at an earlier horizon, or
    # rested on less information, or its transposition keys include the discounts from the old root.
    keep = keep and not (
        options.horizon is not None
        or traits.hidden
        or traits.observed
        or (options.discount < 1 and store.plan.transpositions)
    )
    later = (_after_redrawn_move if traits.redrawn else _after_fixed_move)(store, options, move, state, keep)
    if changed := change_over(later.rules, options):
        # Moves have other codes now. Spoiling the last one in the history makes every `Node` of the old
        # tree count as freed.
        history, later, keep = later.history, Store(*changed, later.seeds), False
        later.history = [*history[:-1], ~history[-1]]
        later.plant()
    shifts, factor = _change_of_scale(rules, later)
    if factor != 1 and keep:
        later.rescale(shifts, factor)

    def carried(solution: Solution | None) -> Solution | None:
        if not solution or (rest := _rest_of(moves_of_root(solution), move, rules, later.rules.root)) is None:
            return None
        return Found(solution.moves[1:], shifts[0] + factor * solution.score, lambda: rest)

    if best := carried(store.best):
        later.start, later.best = best.moves, best if options.horizon is None else None
    if options.horizon is None and not traits.costly:
        later.inherited = [sighting_of(one) for one in map(carried, store.runners_up()) if one]
    return later


def _rest_of(line: list[Any], move: Any, rules: Rules, later: Game) -> list[Any] | None:
    """If a line of the root's begins with the move: its other moves, as the next root has them."""
    if not (line and same(line[0], move)):
        return None
    if rules.traits.costly or not holds_part_of(rules.root, line):
        return line[1:]
    legal = [other for _, other in rules.root_moves()]
    if turns.place_among(legal, line[0]) != turns.place_among(legal, move):
        return None
    replay = Replay(rules.root, rules.traits)
    replay.play(replay.legal_form(line[0]))
    return carried_line([*map(replay.carried, line[1:])], replay.state, later, rules.traits)


def _after_fixed_move(store: Store, options: Options, move: Any, state: Game | None, keep: bool) -> Store:
    """Advance a game whose moves fix its positions. `keep` says whether to keep the move's subtree."""
    rules, root = store.rules, store.read(store.root)
    if validation.turn_of(rules.root, rules.traits) == Turn.SAMPLED:
        code = rules.encode(move)
    else:
        legal = rules.root_moves()
        own = turns.among([other for _, other in legal], move)
        code = next(code for code, other in legal if other is own)
    later = rules.after(code)
    if state is not None and (differing := first_difference(later.root, state)):
        raise ValueError(
            f"state is not the position that {reprlib.repr(move)} leads to: `{differing}` differs"
        )
    edge = next((edge for edge in root.edges if edge.move == code), None)
    return store.after(later, code, edge if keep else None)


def _after_redrawn_move(store: Store, options: Options, move: Any, state: Game | None, keep: bool) -> Store:
    """Advance a redrawn game to `state`, or without one to a position that is drawn here."""
    rules, traits = store.rules, store.rules.traits
    # The root's hidden part may be only a guess, in which another player's real move is not legal.
    if state is None or not traits.hidden:
        move = turns.legal_form(rules.root, traits, move)
    if state is None:
        state = rules.root.copy()
        with drawing_from(Rng(seeds_from(store.seeds[0], 1)[0])):
            validation.play(state, turns.carried_over(rules.root, state, traits, move))
    codes = _codes_of(store, move)
    later = rules.at(state, objective_for(state, traits, options))
    fresh = store.after(later, codes[0], None)
    edge = _sequel_edge(store, state, codes) if keep and not (traits.sampled or fresh.is_over) else None
    return store.after(later, codes[0], edge) if edge else fresh


def _codes_of(store: Store, move: Any) -> list[int]:
    """The code of a move, or the codes of a joint move's parts from the searcher's seat on."""
    together, seat = store.search.root.turn == Turn.SIMULTANEOUS, store.rules.objective.seat
    return [*map(store.rules.encode, [*move[seat:], *move[:seat]] if together else [move])]


def _sequel_edge(store: Store, state: Game, codes: list[int]) -> EdgeData | None:
    """The edge to the very position that the move has led to."""
    address = store.root
    for code in codes:
        edges = store.read_exactly(address).edges if address else []
        address = next((edge.child for edge in edges if edge.move == code), 0)
    own, shared = sequel_labels(store, codes if store.search.root.turn == Turn.SIMULTANEOUS else [], state)
    is_mixed = own == shared and store.threads[0].walker.cursor.wants_key  # with other results of the move
    if not address or is_mixed:
        return None
    return next((edge for edge in store.read_exactly(address).edges if edge.move == own), None)


def _after_observation(
    store: Store, options: Options, move: Any, state: Game | None, observation: Any
) -> Store:
    """A new tree on the positions that would explain all observations so far."""
    rules, traits, plan = store.rules, store.rules.traits, store.plan
    _require_observable(traits, options)
    move = _believed_form(rules, move)
    codes = _codes_of(store, move)
    *update_seeds, observation_seed, next_seed = seeds_from(store.seeds[0], 6)
    wanted = min(max(store.search.root.visits, _FEWEST_PARTICLES), _MOST_PARTICLES)
    drawn = belief.draw_observation(rules, plan, codes, observation_seed, _ATTEMPTS_PER_PARTICLE * wanted)
    code = drawn if observation is NOT_GIVEN else rules.observation_code(observation)
    origin, steps = store.belief or Belief(rules)
    held = Belief(origin, (*steps, Evidence(codes, code or belief.ANY_OBSERVATION)))
    later, movers = belief.update(rules, held, plan, update_seeds, wanted)
    if later is None and state is not None:
        return _after_redrawn_move(store, options, move, state, keep=False)
    if later is None and drawn is None:
        raise IllegalMoveError(
            f"{reprlib.repr(move)} is not legal in any position that the search believes in"
        )
    if later is None:
        raise _unexplained(rules, move, observation)
    if movers > 1 and observation is not NOT_GIVEN:
        warnings.warn(
            f"The observation {reprlib.repr(observation)} does not tell who moves next, so the search "
            f"assumes the likeliest. Include self.player in what {traits.name}.observation_for gives.",
            ObservationWarning,
            stacklevel=5,
        )
    if _may_be_secret(rules, move):
        # The particles have all made the true move, so only `resample` can say what the searcher knows now.
        return _after_redrawn_move(store, options, move, later.root, keep=False)
    successor = store.after(later, codes[0], None)
    successor.belief = held
    # The belief's draws came from the store's seed, so the next ones must not.
    successor.threads[0].walker.cursor.rng.state = next_seed
    return successor


def _may_be_secret(rules: Rules, move: Any) -> bool:
    """The root is only a guess, so the move is judged in the first guess that allows it."""
    traits, seat, rng = rules.traits, rules.objective.seat, Rng(0)
    guesses = (view_of(rules.root, traits, seat, rng) for _ in range(_GUESSES if traits.hidden else 0))
    state = next(
        (one for one in itertools.chain([rules.root], guesses) if turns.is_legal(one, traits, move)), None
    )
    return state is not None and is_secret(state, traits, turns.legal_form(state, traits, move), seat)


def _rebuilt_after(store: Store, options: Options, move: Any, observation: Any) -> Game:
    """A position after the move that gives the observation. The root itself is tried first."""
    rules, traits, seat = store.rules, store.rules.traits, store.rules.objective.seat
    if observation is not NOT_GIVEN:
        _require_observable(traits, options)
    guesses = [rules.root, *belief_of(rules.root, traits, seat).states]
    playable = [one for one in guesses if turns.is_legal(one, traits, move)]
    for guess in playable or [rules.root]:  # the root then raises the error for an illegal move
        state: Any = guess.copy()
        validation.play(state, turns.legal_form(state, traits, move))
        if observation is NOT_GIVEN or same(state.observation_for(seat), observation):
            return state  # type: ignore[no-any-return]
    raise _unexplained(rules, move, observation)


def _require_observable(traits: Traits, options: Options) -> None:
    if not traits.observed:
        lack = (
            "a stochastic game or resample"
            if "observation_for" in traits.hooks
            else "observation_for(player)"
        )
        raise ValueError(f"observation= needs {lack}, which {traits.name} does not have")
    if options.player is None:
        raise ValueError("observation= needs to know whose it is: make the tree with player=")


def _unexplained(rules: Rules, move: Any, observation: Any) -> ObservationError:
    return ObservationError(
        f"No position that the search believes in gives player {rules.objective.seat} the observation "
        f"{reprlib.repr(observation)} after {reprlib.repr(move)}. Check that it has the form of "
        f"{rules.traits.name}.observation_for, and that resample can draw the true position. "
        "Round a continuous reading. The tree is unchanged; advance(move, state=) goes on from "
        "a position of yours."
    )


def _believed_form(rules: Rules, move: Any) -> Any:
    """A move in the game's own form. It may be illegal at the root, which is only a guess."""
    root, traits = rules.root, rules.traits
    turn = validation.turn_of(root, traits)

    def form_of(choice: Any, seat: int) -> Any:
        legal = turns.options(root, turn, seat)
        if any(same(other, choice) for other in legal):
            return turns.among(legal, choice)
        is_int = isinstance(choice, numbers.Integral) and {*map(type, legal)} == {int}
        return int(choice) if is_int else choice

    if turn != Turn.SIMULTANEOUS:
        return form_of(move, 0)
    if not isinstance(move, tuple | list) or len(move) != traits.players:
        return turns.legal_form(root, traits, move)  # raises the error that explains it
    return tuple(map(form_of, move, range(traits.players)))


def _change_of_scale(rules: Rules, later: Store) -> tuple[list[float], float]:
    """Seen from the new root, a value v of the old one is `shifts[seat] + factor * v`."""
    tally = rules.objective.tally(rules.traits)
    if tally is None or later.is_over:
        return [0.0], 1.0
    tally = tally.leave(rules.root).arrive(later.rules.root)
    return [-offset / tally.weight for offset in tally.offsets], 1 / tally.weight
