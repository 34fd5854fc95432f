"""Balances Gymnasium's CartPole by planning alone, with no training. Needs `pip install gymnasium`."""

import sys

import gymnasium

import playout


def balance(seed, simulations):
    """The number of steps that the real environment lasts, out of 500."""
    env = gymnasium.make("CartPole-v1")
    env.reset(seed=seed)
    tree = playout.Tree(playout.adapters.from_gymnasium(env), seed=seed)
    steps, done = 0, False
    while not done:
        action = tree.search(simulations=simulations).move
        _, _, terminated, truncated, _ = env.step(action)
        tree.advance(action)
        steps, done = steps + 1, terminated or truncated
    return steps


if __name__ == "__main__":
    simulations = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    print(f"The pole stayed up for {balance(0, simulations)} steps of 500.")
