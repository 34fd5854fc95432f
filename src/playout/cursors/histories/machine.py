"""Sets a compiled game up for `compiled.py`."""

import ctypes
import dataclasses
from collections.abc import Sequence
from typing import Any

from playout.compiler.layout.packing import Misfit
from playout.contract.game import Game
from playout.contract.objective import Objective
from playout.cursors.compiled.facts import Facts
from playout.cursors.compiled.machine import LARGEST_HEAP, Machine
from playout.cursors.compiled.rules import CompiledRules
from playout.cursors.histories.compiled import DEAL_BYTES, LEVEL_BYTES, Deal, Line, describe_history
from playout.cursors.histories.keys import Senses
from playout.cursors.histories.knowledge import Knowledge
from playout.native.region import Region, whole_lines
from playout.native.structs import address_of

_IMAGE_BYTES = 64 << 20


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Facts(Facts):
    senses: Senses


class _Rules(CompiledRules):
    def __init__(self, state: Game, knowledge: Knowledge) -> None:
        self._senses = knowledge.senses
        super().__init__(state, knowledge.traits, Objective())

    def _find_build(self, *, any_codec: bool = False) -> None:
        own: dict[str, Any] = {"senses": self._senses, "own_calls": (describe_history,)}
        self._facts = _Facts(**vars(self._facts) | own)
        super()._find_build(any_codec=any_codec)


class HistoryMachine(Machine):
    """Raises Misfit if the code cannot start from one of the deals."""

    def __init__(self, rules: _Rules, knowledge: Knowledge, deals: Sequence[Game], deepest: int) -> None:
        assert rules.book
        super().__init__(rules, 0, rules.build, rules._image, rules.book, rules.usage)
        # The heap must never move, as the images hold addresses. Nor may the interpreter take over.
        self._room, self.on_trial = LARGEST_HEAP, True
        self._load(self._image)
        self._images = [*map(self.build.pack, deals)]
        sizes = [len(image.packer.data) for image in self._images]
        buffers = {"deals": DEAL_BYTES * len(deals), "levels": LEVEL_BYTES * deepest, "images": _IMAGE_BYTES}
        self._memory = Region(sum(map(whole_lines, (ctypes.sizeof(Line), *buffers.values(), *sizes))))
        line = self.line = self._memory.record(Line, **buffers)
        line.images_end = line.images + _IMAGE_BYTES
        for number, (image, size) in enumerate(zip(self._images, sizes, strict=True)):
            if not self._place(image):
                raise Misfit
            deal = Deal.from_address(line.deals + number * DEAL_BYTES)
            deal.image, deal.size = self._memory.allocate(size), size
            deal.fixtures, deal.fixtures_size = image.fixtures.address, image.fixtures.size
            deal.known = knowledge.open_start(image.state)
            ctypes.memmove(deal.image, self.context.heap, size)
        self.context.base = self.context.cache_start = self.context.heap + max(sizes)
        self.cursor.saved, self.cursor.played = address_of(line), -1
        self.function = self.build.library.address(describe_history.__name__)


def machine_for(knowledge: Knowledge, deals: Sequence[Game], deepest: int) -> HistoryMachine | None:
    """None if the game needs the interpreter."""
    if (
        knowledge.draws_in_play
        or knowledge.senses.by_all_draws
        or knowledge.senses.own_luck
        or deals[0].is_over()
    ):
        return None
    rules = _Rules(deals[0], knowledge)
    # Moves are found by their places, which a shuffle of them would change.
    if rules.build.is_refusal or rules.build.draws or rules.usage.alarm.value:
        return None
    try:
        return HistoryMachine(rules, knowledge, deals, deepest)
    except Misfit:
        return None
