import playout


class Episode(playout.Game):
    """One episode of a Gymnasium environment with discrete actions."""

    players = 1

    def __init__(self, env):
        env.reset(seed=1)
        self.env, self.actions, self.rewards, self.ended = env, int(env.action_space.n), 0.0, False

    def moves(self):
        return range(self.actions)

    def play(self, action):
        _, reward, terminated, truncated, _ = self.env.step(action)
        self.rewards += reward
        self.ended = terminated or truncated

    def is_over(self):
        return self.ended

    def score(self, player):
        return self.rewards
