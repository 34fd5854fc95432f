import playout


class CardGame(playout.Game):
    """What RLCard's games have in common."""

    def __init__(self, engine):
        engine.np_random.seed(3)
        engine.init_game()
        self.engine = engine

    @property
    def player(self):
        return self.engine.get_player_id()

    def moves(self):
        return sorted(set(self.engine.get_legal_actions()))

    def play(self, action):
        self.engine.step(action)

    def is_over(self):
        return self.engine.is_over()

    def score(self, player):
        return self.engine.get_payoffs()[player]
