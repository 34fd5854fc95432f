"""Helpers and constants that the board-game examples share. They are compiled with whatever uses them."""

STRAIGHT = [(0, 1), (1, 0), (0, -1), (-1, 0)]
DIAGONAL = [(1, 1), (1, -1), (-1, 1), (-1, -1)]


def on_board(board, row, column):
    return 0 <= row < len(board) and 0 <= column < len(board[row])


def squares_with(board, value):
    for row, cells in enumerate(board):
        for column, cell in enumerate(cells):
            if cell == value:
                yield row, column


def draw(board, symbols):
    rows = [f"{row} " + " ".join(symbols[cell] for cell in cells) for row, cells in enumerate(board)]
    return "\n".join(["  " + " ".join(map(str, range(len(board[0])))), *rows])
