"""The end of a game as people count it: dead stones come off first."""

from collections.abc import Collection, Iterator

from playout.games import Go


def margin_without(state: Go, dead: Collection[int]) -> float:
    return _without(state, dead).margin()


def statuses(state: Go, dead: Collection[int]) -> dict[str, list[list[int]]]:
    """Every chain, under "alive", "dead" or "seki"."""
    cleared = _without(state, dead)
    standoffs = {point for point in range(state.size**2) if _is_standoff(cleared, point)}
    found: dict[str, list[list[int]]] = {"alive": [], "dead": [], "seki": []}
    seen: set[int] = set()
    for point in range(state.size**2):
        if state.stone(point) is not None and point not in seen:
            seen.update(chain := _chain(state, point))
            in_seki = standoffs & _liberties(cleared, chain)
            found["dead" if point in dead else "seki" if in_seki else "alive"].append(sorted(chain))
    return found


def _without(state: Go, dead: Collection[int]) -> Go:
    cleared = state.copy()
    cleared.set_up(empty=dead)
    return cleared


def _is_standoff(state: Go, point: int) -> bool:
    """Whether both colours touch this empty point, and either would put itself in atari there."""
    if state.stone(point) is not None or not {0, 1} <= set(map(state.stone, _sides(state, point))):
        return False
    for player in (0, 1):
        trial = state.copy()
        trial.player = player
        if trial.is_legal(point):
            trial.play(point)
            if len(_liberties(trial, _chain(trial, point))) > 1:
                return False
    return True


def _sides(state: Go, point: int) -> Iterator[int]:
    size = state.size
    yield from (other for other in (point - size, point + size) if 0 <= other < size * size)
    yield from (other for other in (point - 1, point + 1) if other // size == point // size)


def _chain(state: Go, stone: int) -> list[int]:
    chain, player = [stone], state.stone(stone)
    for point in chain:
        chain += [side for side in _sides(state, point) if state.stone(side) == player and side not in chain]
    return chain


def _liberties(state: Go, chain: list[int]) -> set[int]:
    return {side for point in chain for side in _sides(state, point) if state.stone(side) is None}
