"""Which stones are dead. Playouts give a first opinion, and a closer look at a chain may overturn it."""

from playout.games.go.bitboards import beside, points_in
from playout.games.go.board import Board
from playout.games.go.capture_search import searched_survival
from playout.games.go.capture_solver import CaptureSolver
from playout.games.go.grid import EDGE, EMPTY, move_of
from playout.games.go.groups import LOST, SAFE, Chain, Groups
from playout.games.go.survey import PLAYOUTS, ownership

_READABLE = 14  # the most empty points in a space that the exact solver is given
# The most positions that the solver reads: for a safe chain, for any other, and for a whole board.
_POSITIONS_IF_SAFE, _POSITIONS_EACH, _POSITIONS = 2_000, 30_000, 150_000
# For MCTS on one chain: its simulations for each playout of the first opinion, and the most chains searched.
_SIMULATIONS, _SEARCHES = 8, 10
_SMALL_FIGHT = 30  # the most empty points around a chain that is searched although it is not shut in
_WEAK_WALL = 3  # a chain around a fight is part of it if it has at most this many liberties elsewhere
_SAME_FATE = 0.15  # chains of one fight whose survival differs by less stand or fall together


def dead_stones(state: Board, *, playouts: int = PLAYOUTS, seed: int | None = 0) -> list[int]:
    """The stones that players would take off the board before counting, as a sorted list of moves.

    It plays `playouts` games from `state`, with the random numbers of `seed`.
    """
    return judge_dead(state, ownership(state, playouts=playouts, seed=seed), playouts, seed)


def judge_dead(board: Board, owned: list[float], playouts: int = PLAYOUTS, seed: int | None = 0) -> list[int]:
    """As `dead_stones`, from an ownership that is at hand."""
    dead = _Judge(board, Groups(board, owned), _SIMULATIONS * playouts, seed).dead()
    return [move_of(board.size, point) for point in points_in(dead)]


class _Judge:
    def __init__(self, board: Board, groups: Groups, simulations: int, seed: int | None) -> None:
        self._board, self._groups, self._simulations, self._seed = board, groups, simulations, seed
        self._positions_left = _POSITIONS
        self._searched: list[tuple[Chain, int, bool]] = []  # with its surroundings, and whether it is dead

    def dead(self) -> int:
        """The dead stones, as a bitboard.

        Chains are judged from the outside in, since even a dead group can capture the stones inside its eye.
        """
        groups, dead = self._groups, 0
        living = sum(chain.stones for chain in groups.chains if groups.has_two_eyes(chain))
        unsure = [chain for chain in groups.chains if not chain.stones & living]
        unsure.sort(key=lambda chain: (not beside(chain.stones) & living, -chain.stones.bit_count()))
        for chain in unsure:
            has_prisoners = beside(chain.stones) & dead
            if not (has_prisoners and chain.survival >= LOST) and self._is_dead(chain):
                dead |= chain.stones
        return dead

    def _is_dead(self, chain: Chain) -> bool:
        # Stones that are left in the opponent's area get no benefit of the doubt.
        shut_in = self._groups.is_shut_in(chain)
        least = 0 if shut_in else LOST
        seems_dead = chain.survival < least
        verdict = self._read_out(chain, seems_dead)
        if verdict is None and abs(chain.survival) < SAFE:
            verdict = self._search(chain, least, shut_in)
        return seems_dead if verdict is None else verdict

    def _search(self, chain: Chain, least: float, shut_in: bool) -> bool | None:
        """Whether MCTS finds the chain dead, or None if the fight is too open or the searches are used up."""
        groups = self._groups
        around = groups.surroundings(chain)
        is_small = (
            beside(around) & groups.safe and (around & groups.holding[EMPTY]).bit_count() <= _SMALL_FIGHT
        )
        if not (shut_in or is_small):
            return None
        for other, fight, is_dead in self._searched:
            is_same_fight = (other.color, fight) == (chain.color, around)
            if is_same_fight and abs(other.survival - chain.survival) < _SAME_FATE:
                return is_dead
        if len(self._searched) == _SEARCHES:
            return None
        stone, space = next(points_in(chain.stones)), groups.with_weak_walls(around, _WEAK_WALL)
        searched = searched_survival(self._board, stone, space, self._simulations, self._seed)
        self._searched.append((chain, around, is_dead := chain.survival + searched < least))
        return is_dead

    def _read_out(self, chain: Chain, seems_dead: bool) -> bool | None:
        """Whether the exact solver finds the chain dead, or None if its space is too large.

        The side that the playouts favour moves first, so their opinion stands where the first move decides.
        """
        holding, space = self._groups.holding, self._groups.closed_space(chain)
        if (space & holding[EMPTY]).bit_count() > _READABLE:
            return None
        attackers, defenders = holding[chain.color ^ EDGE], holding[chain.color]
        solver = CaptureSolver(chain.stones, space, attackers, defenders, favours_attacker=seems_dead)
        most = _POSITIONS_IF_SAFE if chain.survival > SAFE else _POSITIONS_EACH
        captured = solver.can_capture(min(most, self._positions_left))
        self._positions_left -= solver.positions
        return captured
