"""Balances Gymnasium's CartPole by planning alone, with no training. Needs `pip install gymnasium`."""

import gymnasium

import playout


class NearTheMiddle(gymnasium.Wrapper):
    """For planning only. Random playouts fall too soon to see a slow drift off the track."""

    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        place, speed, angle, spin = observation
        # Roughly where the pole will be, on a track that ends 2.4 from the middle.
        pole_in_a_second = place + speed + (angle + spin) * 2 / 3
        return observation, reward - min(abs(pole_in_a_second) / 2.4, 1), *rest


def balance(seed, simulations=20):
    """The number of steps that the real environment lasts, out of 500."""
    env = gymnasium.make("CartPole-v1")
    env.reset(seed=seed)
    game = playout.adapters.from_gymnasium(NearTheMiddle(env), perfect_information=True)
    tree = playout.Tree(game, seed=seed)
    steps, done = 0, False
    while not done:
        action = tree.search(simulations=simulations).move
        _, _, terminated, truncated, _ = env.step(action)
        tree.advance(action)
        steps, done = steps + 1, terminated or truncated
    return steps


if __name__ == "__main__":
    print(f"The pole stayed up for {balance(seed=0)} steps of 500.")
