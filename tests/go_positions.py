"""Go positions from diagrams, and the rules written the slow and obvious way."""

from playout.games import Go


def diagram(text, player=0, **options):
    marks = text.split()
    state = Go(round(len(marks) ** 0.5), **options)
    black, white = ([move for move, mark in enumerate(marks) if mark == wanted] for wanted in "XO")
    state.set_up(black, white, player=player)
    return state


def play(state, names):
    for name in names.split():
        state.play(state.parse_move(name))
    return state


def stones(state):
    return tuple(map(state.stone, range(state.size**2)))


def names(state, moves):
    return {state.move_name(move) for move in moves}


class SlowGo:
    def __init__(self, size):
        self.size, self.player = size, 0
        self.board = (None,) * size**2
        self.seen = {self.board}

    def neighbors(self, move):
        row, column = divmod(move, self.size)
        places = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
        return [r * self.size + c for r, c in places if 0 <= r < self.size and 0 <= c < self.size]

    def region(self, board, start):
        """The connected points that hold the same as `start`, and the points around them."""
        inside, border = [start], set()
        for move in inside:
            for other in self.neighbors(move):
                if board[other] != board[start]:
                    border.add(other)
                elif other not in inside:
                    inside.append(other)
        return inside, border

    def liberties(self, board, move):
        return {other for other in self.region(board, move)[1] if board[other] is None}

    def after(self, move):
        """The board after a stone, or None if it is suicide."""
        board = list(self.board)
        board[move] = self.player
        for other in self.neighbors(move):
            if board[other] == 1 - self.player and not self.liberties(board, other):
                for stone in self.region(board, other)[0]:
                    board[stone] = None
        return tuple(board) if self.liberties(board, move) else None

    def moves(self):
        boards = {move: self.after(move) for move, stone in enumerate(self.board) if stone is None}
        self.repetitions = sum(board in self.seen for board in boards.values())
        return [move for move, board in boards.items() if board and board not in self.seen] + [self.size**2]

    def play(self, move):
        if move < self.size**2:
            self.board = self.after(move)
            self.seen.add(self.board)
        self.player = 1 - self.player

    def lead(self):
        lead = 0
        for move, stone in enumerate(self.board):
            near = {stone} if stone is not None else {self.board[p] for p in self.region(self.board, move)[1]}
            lead += (0 in near) - (1 in near)
        return lead
