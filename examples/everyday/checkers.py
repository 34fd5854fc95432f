"""Checkers (English draughts)."""

import playout

ROWS = COLS = 8
RED, BLACK = "red", "black"


class Piece(object):
    def __init__(self, color, king=False):
        self.color = color
        self.king = king

    def directions(self):
        forward = -1 if self.color == RED else 1
        dirs = [(forward, -1), (forward, 1)]
        if self.king:
            dirs += [(-forward, -1), (-forward, 1)]
        return dirs

    def __repr__(self):
        return self.color[0].upper() if self.king else self.color[0]


def on_board(row, col):
    return 0 <= row < ROWS and 0 <= col < COLS


class Checkers(playout.Game):
    COLORS = (BLACK, RED)
    MAX_MOVES = 120

    def __init__(self):
        self.grid = [[None] * COLS for _ in range(ROWS)]
        for row in range(ROWS):
            for col in range((row + 1) % 2, COLS, 2):
                if row < 3:
                    self.grid[row][col] = Piece(BLACK)
                elif row > 4:
                    self.grid[row][col] = Piece(RED)
        self.player = 0
        self.history = []

    @property
    def color(self):
        return self.COLORS[self.player]

    def pieces(self, color):
        return [
            (r, c, piece)
            for r, row in enumerate(self.grid)
            for c, piece in enumerate(row)
            if piece and piece.color == color
        ]

    def find_jumps(self, piece, path, captured=None):
        if captured is None:
            captured = []
        row, col = path[-1]
        found = []
        for dr, dc in piece.directions():
            over = (row + dr, col + dc)
            r, c = row + 2 * dr, col + 2 * dc
            if not on_board(r, c) or over in captured:
                continue
            victim = self.grid[over[0]][over[1]]
            if victim is None or victim.color == piece.color:
                continue
            if self.grid[r][c] is None or self.grid[r][c] is piece:
                longer = path + [(r, c)]
                found.extend(self.find_jumps(piece, longer, captured + [over]) or [longer])
        return found

    def moves(self):
        steps, jumps = [], []
        for row, col, piece in self.pieces(self.color):
            jumps += self.find_jumps(piece, [(row, col)])
            for dr, dc in piece.directions():
                if on_board(row + dr, col + dc) and not self.grid[row + dr][col + dc]:
                    steps.append([(row, col), (row + dr, col + dc)])
        # capturing is compulsory
        return jumps or steps

    def play(self, move):
        (row, col), *_, (end_row, end_col) = move
        piece = self.grid[row][col]
        assert piece is not None, "no piece at (%d, %d)" % (row, col)
        self.grid[row][col] = None
        for (r1, c1), (r2, c2) in zip(move, move[1:]):
            if abs(r2 - r1) == 2:
                self.grid[(r1 + r2) // 2][(c1 + c2) // 2] = None
        self.grid[end_row][end_col] = piece
        if end_row == (0 if piece.color == RED else ROWS - 1):
            piece.king = True
        self.history.append(move)
        self.player = 1 - self.player

    def is_over(self):
        return len(self.history) >= self.MAX_MOVES or not self.moves()

    def score(self, player):
        if self.moves():
            return 0
        return -1 if player == self.player else 1

    def __str__(self):
        return "\n".join(" ".join(repr(p) if p else "." for p in row) for row in self.grid)
