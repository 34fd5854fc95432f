"""A study on disk."""

from typing import Any

from playout.arena.record import GameRecord, are_scores
from playout.study.playing import CHOSEN, LEGAL, StudyGame

_LARGEST_COUNT = 1 << 53  # a float holds no more exactly


class StudyRecord(GameRecord[StudyGame]):
    kind = "study"

    def read_game(self, fields: Any) -> StudyGame | None:
        game, seats = StudyGame(**fields), self.header.get("seats", 0)
        if type(game.uses) is not dict or type(game.kinds) is not dict:
            return None
        sound = (
            all(
                type(count) is int and 0 <= count < _LARGEST_COUNT
                for count in (game.number, game.length, *game.choices)
            )
            and are_scores(game.scores, seats)
            and all(type(name) is str for name in game.moves)
            and all(_is_use(use) for use in (*game.uses.values(), *game.kinds.values()))
            and all(are_scores(one, seats + 2) and 0 <= one[0] < game.length for one in game.forecasts)
        )
        return game if sound else None


def _is_use(use: Any) -> bool:
    return are_scores(use, 4) and min(use) >= 0 and use[CHOSEN] <= use[LEGAL] < _LARGEST_COUNT
