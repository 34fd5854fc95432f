"""Ways to help any game without its author's work, as mixins. All lose at equal time, so none is built in."""

import collections
import functools

import playout


class DecisiveMoves:
    """Playouts take a move that wins at once."""

    def random_move(self, rng):
        moves = list(self.moves())
        for move in moves:
            later = self.copy()
            later.play(move)
            if later.is_over() and later.score(self.player) > later.score(1 - self.player):
                return move
        return moves[rng.integers(len(moves))]


class ShallowMinimax:
    """A leaf is searched three plies deep for a forced win before it is played out."""

    def wins(self, player, depth):
        if self.is_over():
            return self.score(player) > self.score(1 - player)
        if depth == 0:
            return False
        for move in self.moves():
            later = self.copy()
            later.play(move)
            if later.wins(player, depth - 1) == (self.player == player):
                return self.player == player
        return self.player != player

    def rollout(self, rng):
        player = self.player
        forced = self.wins(player, 3)
        while not self.is_over():
            moves = list(self.moves())
            choice = moves[rng.integers(len(moves))]
            if forced and self.player == player:
                for depth in (2, 0):
                    for move in moves:
                        later = self.copy()
                        later.play(move)
                        if later.wins(player, depth):
                            choice = move
            self.play(choice)


class MoveAverages:
    """Playouts mostly take the move with the best average so far. Its table needs a plain game."""

    def rollout(self, rng):
        table, played = _averages(type(self)), []
        while not self.is_over():
            moves = [(self.player, move) for move in self.moves()]
            rng.shuffle(moves)
            played.append(
                moves[0] if rng.random() < 0.4 else max(moves, key=lambda m: table[m][0] / table[m][1])
            )
            self.play(played[-1][1])
        scores = self.score(0), self.score(1)
        for player, move in played:
            table[player, move][0] += scores[player]
            table[player, move][1] += 1


@functools.cache
def _averages(_):
    return collections.defaultdict(lambda: [0.0, 1])


def mixed(mixin, cls, **options) -> playout.Game:
    return type(cls.__name__, (mixin, cls), {})(**options)
