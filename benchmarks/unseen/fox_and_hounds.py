"""Fox and Hounds on a chessboard; the pieces stand on squares named by strings such as "e1"."""

import playout

FILES = "abcdefgh"
FOX, HOUNDS = 0, 1


def diagonal_squares(square, rank_steps):
    file, rank = square[0], int(square[1])
    result = []
    for rank_step in rank_steps:
        for file_step in (-1, 1):
            new_file = chr(ord(file) + file_step)
            new_rank = rank + rank_step
            if new_file in FILES and 1 <= new_rank <= 8:
                result.append(f"{new_file}{new_rank}")
    return result


class FoxAndHounds(playout.Game):
    def __init__(self):
        self.fox = "e1"
        self.hounds = ["b8", "d8", "f8", "h8"]
        self.player = FOX
        self.history = []

    def is_free(self, square):
        return square != self.fox and square not in self.hounds

    def moves(self):
        if self.player == FOX:
            pieces, rank_steps = [self.fox], [1, -1]
        else:
            pieces, rank_steps = self.hounds, [-1]
        legal = []
        for piece in pieces:
            for target in diagonal_squares(piece, rank_steps):
                if self.is_free(target):
                    legal.append(piece + "-" + target)
        return legal

    def play(self, move):
        source, target = move.split("-")
        if self.player == FOX:
            self.fox = target
            self.player = HOUNDS
        else:
            self.hounds.remove(source)
            self.hounds.append(target)
            self.hounds.sort()
            self.player = FOX
        self.history.append(move)

    def winner(self):
        if self.fox.endswith("8"):
            return "fox"
        if len(self.moves()) == 0:
            return "hounds" if self.player == FOX else "fox"
        return None

    def is_over(self):
        return self.winner() is not None

    def score(self, player):
        side = {FOX: "fox", HOUNDS: "hounds"}[player]
        return 1 if self.winner() == side else 0
