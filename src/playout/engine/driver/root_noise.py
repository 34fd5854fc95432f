"""Python's handle on what PUCT's noise or Gumbel's rule draws at the root."""

from playout.engine.driver.threads import call
from playout.engine.selection import gumbel
from playout.engine.tree.nodes import edge_at
from playout.engine.tree.state import RootDraws, Rule, Search
from playout.native.region import Region
from playout.native.structs import address_of, read

_SALT = 0x2545F4914F6CDD1D  # keeps these draws apart from the search's own


class RootNoise:
    def __init__(self, edges: int, seed: int) -> None:
        self.record = RootDraws(seed=seed ^ _SALT)
        if not edges:
            return
        self._numbers = Region(3 * 8 * edges)
        for place, name in enumerate(("weights", "counts", "values")):
            setattr(self.record, name, self._numbers.address + 8 * edges * place)

    def begin(self, search: Search, simulations: int | None) -> None:
        """Before each search. Noise stays for as long as the root; Gumbel's rounds start anew."""
        if search.rule == Rule.GUMBEL:
            if simulations is None:
                raise ValueError("Gumbel splits its budget into rounds, so it needs simulations=")
            self.record.ready, self.record.given, self.record.budget = 0, 0, min(simulations, 1 << 40)


def gumbel_choice(search: Search) -> tuple[int, dict[int, float]] | None:
    """The code of the move to play and the improved policy, if Gumbel's rule has searched this root."""
    root = search.root
    if search.rule != Rule.GUMBEL or not search.draws.ready or root.proven:
        return None
    best = call(gumbel.improve_policy, address_of(search), address_of(root), hold_gil=True)
    codes = [edge_at(root, index).move for index in range(root.listed)]
    return codes[best], dict(zip(codes, read(search.draws.values, len(codes)), strict=True))
