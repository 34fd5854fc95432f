"""Learns Connect Four from nothing, as AlphaZero does, and plots its progress.

    pip install torch matplotlib
    python examples/learn_connect4.py --minutes 15

Each round plays games with the network in the search, then trains it to predict the searches' policies and
the games' outcomes. The yardstick is plain UCT with uniform playouts, at the same 100 simulations a move.
"""

import argparse
import collections
import concurrent.futures
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import nn

import playout
from playout.games import ConnectFour

CHANNELS = 32
GAMES_A_ROUND = 256
ROUNDS_KEPT = 12
BATCH = 256
PLAIN_UCT = {"simulations": 100, "solve": False, "transpositions": False}


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = (nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1) for _ in range(2))

    def forward(self, planes):
        return (planes + self.second(self.first(planes).relu())).relu()


class Network(nn.Module):
    """From the two planes of a position to a logit for each column, and the value for the player to move."""

    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv2d(3, CHANNELS, 3, padding=1), nn.ReLU(), Block(), Block()),
            *(nn.Conv2d(CHANNELS, 8, 1), nn.ReLU(), nn.Flatten()),
            *(nn.Linear(8 * 42, 64), nn.ReLU(), nn.Linear(64, 8)),
        )

    def forward(self, planes):
        empty = 1 - planes.sum(dim=1, keepdim=True)  # tells free cells from the padding
        output = self.layers(torch.cat([planes, empty], dim=1).contiguous(memory_format=torch.channels_last))
        return output[:, :7], output[:, 7].tanh()

    @torch.inference_mode()
    def evaluate(self, features):
        """The evaluator: NumPy arrays in, and NumPy arrays out."""
        logits, values = self(torch.from_numpy(features))
        return logits.softmax(dim=1).numpy(), values.numpy()


def play(network, seed):
    """One round of self-play, as features, policy targets and value targets."""
    with tempfile.TemporaryDirectory() as folder:
        sizes = {"games": GAMES_A_ROUND, "parallel": GAMES_A_ROUND, "simulations": 32}
        (path,) = playout.selfplay(ConnectFour(), network.evaluate, folder, seed=seed, **sizes)
        with np.load(path) as shard:
            values = np.take_along_axis(shard["outcome"], shard["player"][:, None], axis=1)[:, 0]
            return [torch.from_numpy(array) for array in (shard["features"], shard["policy"], values)]


def train(network, optimizer, rounds):
    """Returns the mean loss."""
    features, policies, values = (torch.cat(parts) for parts in zip(*rounds, strict=True))
    losses = []
    for step in range(4 * len(rounds[-1][0]) // BATCH):
        rows = torch.randint(len(features), (BATCH,))
        planes, policy = features[rows], policies[rows]
        if step % 2:  # the game is the same in a mirror
            planes, policy = planes.flip(-1), policy.flip(-1)
        logits, value = network(planes)
        loss = nn.functional.cross_entropy(logits, policy) + nn.functional.mse_loss(value, values[rows])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return np.mean(losses)


def measure(network, games, seed):
    # Neither side has proofs, so only the network makes the difference.
    ours = PLAIN_UCT | {"evaluator": network.evaluate, "batch": 8}
    with concurrent.futures.ThreadPoolExecutor(1) as here:
        game = ConnectFour(playouts="uniform")
        return playout.match(game, ours, PLAIN_UCT, games=games, seed=seed, executor=here)


def plot(history, path):
    minutes, losses, scores = zip(*history, strict=True)
    figure = Figure(figsize=(8, 3), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.plot(minutes, losses)
    left.set(xlabel="minutes", title="training loss")
    right.plot(minutes, [100 * score for score in scores], marker="o")
    right.set(xlabel="minutes", title="score against plain UCT (%)", ylim=(0, 102))
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--out", type=Path, default=Path("connect4-run"), help="for the plot and the weights")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.out.mkdir(exist_ok=True)
    torch.manual_seed(arguments.seed)
    network = Network().to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), lr=2e-3)
    rounds, history, started = collections.deque(maxlen=ROUNDS_KEPT), [], time.monotonic()
    for number in range(10**6):
        rounds.append(play(network, seed=arguments.seed << 20 | number))
        loss = train(network, optimizer, rounds)
        minutes = (time.monotonic() - started) / 60
        is_last = minutes * (number + 2) / (number + 1) > arguments.minutes  # one more round would overrun
        if number % 5 == 0 or is_last:
            history.append((minutes, loss, measure(network, 20, seed=number).score))
            print(
                f"{minutes:5.1f} min  round {number + 1:3}  loss {loss:.3f}  score {history[-1][2]:.0%}",
                flush=True,
            )
            plot(history, arguments.out / "progress.png")
            torch.save(network.state_dict(), arguments.out / "network.pt")
        if is_last:
            break
    print(measure(network, 200, seed=-1))


if __name__ == "__main__":
    main()
