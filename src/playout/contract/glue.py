"""Advice for error messages: the few lines that adapt a class which was written for something else."""

WRAPPER = """Keep your class as it is, and wrap it:

    class Wrapped(playout.Game):
        def __init__(self):
            self.game = {name}()

        @property
        def player(self):
            return ...  # the seat to move in self.game, from 0

        # moves(), play(move), is_over() and score(player) each ask self.game"""

PLAYERS = "If `players` means something else in your class, the two cannot be one class. " + WRAPPER

COPY = """If that copy() comes from a class that you already had, take Playout's instead:

    class {name}(...):
        copy = playout.Game.copy"""

INFINITY = """Means of infinite scores say nothing, so clip them:

    def {method}(self, player):
        return max(-1, min(1, ...))  # your score goes in place of the dots"""
