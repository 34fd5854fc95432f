"""Peg solitaire, a puzzle for one: jump pegs over each other until as few as possible are left."""

import grids

import playout

OUTSIDE, HOLE, PEG = 0, 1, 2


@playout.compiled
class PegSolitaire(playout.Game):
    players = 1

    def __init__(self):
        self.board = [[PEG if 2 <= r <= 4 or 2 <= c <= 4 else OUTSIDE for c in range(7)] for r in range(7)]
        self.board[3][3] = HOLE

    def moves(self):
        jumps = []
        for row, column in grids.squares_with(self.board, HOLE):
            for down, across in grids.STRAIGHT:
                r, c = row + 2 * down, column + 2 * across
                if (
                    grids.on_board(self.board, r, c)
                    and self.board[r][c] == self.board[row + down][column + across] == PEG
                ):
                    jumps.append((r, c, row, column))  # from the peg to the hole
        return jumps

    def play(self, move):
        r, c, row, column = move
        self.board[r][c] = self.board[(r + row) // 2][(c + column) // 2] = HOLE
        self.board[row][column] = PEG

    def is_over(self):
        return not self.moves()

    def score(self, player):
        return -sum(row.count(PEG) for row in self.board)

    def __str__(self):
        return grids.draw(self.board, " .O")


if __name__ == "__main__":
    tree = playout.Tree(PegSolitaire())
    while not tree.state.is_over():
        tree.advance(tree.search(seconds=0.3).move)
    print(tree.state)
