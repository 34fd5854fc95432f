"""python -m benchmarks.networks [SECTION ...]: searches with an evaluator, and work on two processes."""

import argparse
import functools
import tempfile
import time

import numpy as np

import playout
from benchmarks.timing import compare
from playout.games import ConnectFour

GAMES = 256
# As in mctx, which has neither proofs nor transpositions.
ALIKE = {"selection": playout.Gumbel(), "solve": False, "transpositions": False}


def even(features):
    return np.ones((len(features), 7), np.float32), np.zeros(len(features), np.float32)


@functools.cache
def mctx_move(games, simulations):
    """One search of every game and the moves that it picks, compiled by JAX. Its evaluator is `even` too."""
    import jax
    import jax.numpy as jnp
    import mctx
    import pgx

    env = pgx.make("connect_four")
    step = jax.vmap(env.step)

    def logits(state):
        return jnp.where(state.legal_action_mask, 0.0, jnp.finfo(jnp.float32).min)

    def expand(_, key, action, state):
        mover, state = state.current_player, step(state, action)
        output = mctx.RecurrentFnOutput(
            reward=state.rewards[jnp.arange(games), mover],
            discount=jnp.where(state.terminated, 0.0, -1.0),
            prior_logits=logits(state),
            value=jnp.zeros(games),
        )
        return output, state

    @jax.jit
    def move(key, state):
        root = mctx.RootFnOutput(prior_logits=logits(state), value=jnp.zeros(games), embedding=state)
        output = mctx.gumbel_muzero_policy(None, key, root, expand, simulations, ~state.legal_action_mask)
        return step(state, output.action), output.action_weights

    start = jax.vmap(env.init)(jax.random.split(jax.random.PRNGKey(0), games))
    return lambda seed, state=start: jax.block_until_ready(move(jax.random.PRNGKey(seed), state))[0]


def one_position(rounds):
    for simulations in (100, 800):
        repeats = 8000 // simulations

        def ours(seed, simulations=simulations, repeats=repeats, **options):
            options |= ALIKE | {"evaluator": even, "simulations": simulations, "seed": seed}
            return sum(playout.search(ConnectFour(), **options).simulations for _ in range(repeats))

        def theirs(seed, simulations=simulations, repeats=repeats):
            for _ in range(repeats):
                mctx_move(1, simulations)(seed)
            return simulations * repeats

        for title, options in (("default batch", {}), ("batch 1", {"batch": 1})):
            rivals = {"playout": functools.partial(ours, **options), "mctx": theirs}
            compare(f"One position, {simulations}, {title}", rivals, rounds)


def many_games(rounds):
    """Ours plays whole games in one process, and writes them. mctx is credited with its first 10 moves."""
    for simulations in (32, 100, 800):

        def ours(seed, simulations=simulations):
            with tempfile.TemporaryDirectory() as folder:
                options = {"games": GAMES, "parallel": GAMES, "simulations": simulations, "seed": seed}
                (path,) = playout.selfplay(ConnectFour(), even, folder, **options, **ALIKE)
                with np.load(path) as shard:
                    return len(shard["game"]) * simulations

        def theirs(seed, simulations=simulations):
            moves, state = 10 if simulations < 800 else 1, ()
            for ply in range(moves):
                state = (mctx_move(GAMES, simulations)(seed + ply, *state),)
            return GAMES * moves * simulations

        compare(f"{GAMES} games, {simulations} a move", {"playout": ours, "mctx": theirs}, rounds)


def workers(rounds):
    def seconds(count):
        started = time.perf_counter()
        players = {"simulations": 10_000}, {"simulations": 10_000}
        playout.match(ConnectFour(), *players, games=120, seed=0, workers=count)
        return time.perf_counter() - started

    one, two = np.median([[seconds(1), seconds(2)] for _ in range(min(rounds, 2))], axis=0)
    print(f"{'A match of 120 games':38} 1 worker {one:.1f} s   2 workers {two:.1f} s   {one / two:.2f}x")


SECTIONS = {"position": one_position, "games": many_games, "workers": workers}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.networks")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for section in arguments.sections or SECTIONS:
        SECTIONS[section](arguments.rounds)
