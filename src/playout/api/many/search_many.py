"""`search_many`, and the checks on what it is given."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import Unpack

from playout.api.many.results import Results, naming
from playout.api.many.searches import Searches
from playout.api.options import OptionArguments, Options, require_device
from playout.api.result import Result
from playout.contract.arguments import require_count
from playout.contract.game import Game
from playout.contract.objects.comparing import first_difference
from playout.contract.traits import require_game


def search_many(
    states: Iterable[Game], *, simulations: int, device: str = "cpu", **options: Unpack[OptionArguments]
) -> Sequence[Result]:
    """Search each of many positions on a tree of its own. Returns a `Result` for each, in their order.

    For small searches it is much quicker than a loop over `search`.

    Args:
        states: The positions. They are not changed. Each that a generator gives is searched as it was then.
        simulations: How many simulations to run for each.
        device: Where the trees grow. Only `"cpu"` is available.

    Keyword Args:
        threads: How many threads divide the positions among them. The results are the same on any number.
        seed: Makes the results repeatable. Each depends only on the seed, its position and its index.
        batch: The most leaves that each tree adds to a call of an evaluator function. The default is 1.

    The other options are those of `search`, and apply to each tree.
    """
    require_device(device)
    simulations = require_count("simulations", simulations)
    if budget := next((name for name in ("seconds", "deadline", "stop", "calls") if name in options), None):
        raise TypeError(f"search_many takes its budget as simulations=, so it has no {budget}")
    parsed = Options.parse(options)
    if isinstance(states, Game) or not isinstance(states, Iterable):
        raise TypeError(f"states must be a list of positions, not a {type(states).__name__}")
    positions = _listed(states)
    seed = int.from_bytes(os.urandom(8)) if parsed.seed is None else int(parsed.seed)
    batch = parsed.batch or (1 if parsed.function else None)
    searches = Searches(positions, simulations, parsed._replace(seed=seed, batch=batch))
    return Results(searches.run())


def _listed(states: Iterable[Game]) -> list[Game]:
    """A generator may play on in a position that it has given, so a copy stands in for each that changes."""
    given, copies = list[Game](), dict[int, Game]()
    may_change = not isinstance(states, Collection)
    for index, state in enumerate(states):
        given.append(state)
        if may_change or not isinstance(state, Game):
            with naming(index):
                require_game(state)
                copies[index] = state.copy()
    for index, copy in copies.items():
        if first_difference(given[index], copy) is not None:
            given[index] = copy
    return given
