"""Lines of Action on 6 by 6, held as a set of (x, y) tuples for each side."""

import playout

N = 6
MAX_MOVES = 150
AXES = ((1, 0), (0, 1), (1, 1), (1, -1))


def connected(stones):
    todo = [min(stones)]
    group = set(todo)
    while todo:
        x, y = todo.pop()
        near = {(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
        fresh = (near & stones) - group
        group |= fresh
        todo.extend(fresh)
    return group == stones


class LinesOfAction(playout.Game):
    def __init__(self):
        black = {(x, y) for x in range(1, N - 1) for y in (0, N - 1)}
        white = {(y, x) for x, y in black}
        self.stones = (black, white)
        self.history = []
        self.winner = None

    @property
    def player(self):
        return len(self.history) % 2

    def slides(self):
        own, enemy = self.stones[self.player], self.stones[1 - self.player]
        everything = own | enemy
        for x, y in sorted(own):
            for dx, dy in AXES:
                distance = sum((x + k * dx, y + k * dy) in everything for k in range(-N, N))
                for sign in (1, -1):
                    *path, end = [(x + sign * k * dx, y + sign * k * dy) for k in range(1, distance + 1)]
                    if all(0 <= v < N for v in end) and end not in own and enemy.isdisjoint(path):
                        yield (x, y), end

    def moves(self):
        return list(self.slides()) or ["pass"]

    def play(self, move):
        me, you = self.player, 1 - self.player
        self.history.append(move)
        if move == "pass":
            return
        start, end = move
        self.stones[me].remove(start)
        self.stones[me].add(end)
        self.stones[you].discard(end)
        # The mover comes first, and so wins if both sides join up at once.
        self.winner = next((seat for seat in (me, you) if connected(self.stones[seat])), None)

    def is_over(self):
        return self.winner is not None or len(self.history) >= MAX_MOVES

    def score(self, player):
        return {None: 0, player: 1}.get(self.winner, -1)
