"""python -m benchmarks.observing: RockSample(7, 8) beside pomdp-py's POMCP, at equal time a move.

Both sides play in pomdp-py's own environment, on the same rocks, and look 30 steps ahead.
"""

import argparse
import contextlib
import io
import random
import statistics
import time

import pomdp_py
from pomdp_py.problems.rocksample import rocksample_problem as peer

import playout
from examples.rock_sample import CHECK, ROCKS, SIZE, RockSample

DISCOUNT, HORIZON, LONGEST_EPISODE, PARTICLES = 0.95, 30, 60, 1000
ACTIONS = [peer.MoveEast, peer.MoveWest, peer.MoveNorth, peer.MoveSouth, peer.SampleAction()]
ACTIONS[CHECK:] = map(peer.CheckAction, range(len(ROCKS)))


def new_problem(seed):
    random.seed(seed)
    truth, *particles = (
        peer.State((0, 3), [peer.RockType.random() for _ in ROCKS]) for _ in range(1 + PARTICLES)
    )
    places = {place: rock for rock, place in enumerate(ROCKS)}
    return peer.RockSampleProblem(SIZE, len(ROCKS), truth, places, pomdp_py.Particles(particles))


class Ours:
    def __init__(self, problem, seconds, seed):
        self.tree = playout.Tree(RockSample(), discount=DISCOUNT, horizon=HORIZON, seed=seed)
        self.seconds, self.updating = seconds, 0.0

    def plan(self):
        """The time that the latest update of the belief took comes off this move's."""
        return ACTIONS[self.tree.search(seconds=max(self.seconds - self.updating, self.seconds / 10)).move]

    def update(self, action, observation):
        started = time.perf_counter()
        self.tree.advance(ACTIONS.index(action), observation=observation.quality)
        self.updating = time.perf_counter() - started


class Theirs:
    def __init__(self, problem, seconds, exploration):
        self.agent = problem.agent
        self.planner = pomdp_py.POMCP(
            max_depth=HORIZON,
            discount_factor=DISCOUNT,
            planning_time=seconds,
            exploration_const=exploration,
            rollout_policy=self.agent.policy_model,
            num_visits_init=1,
        )

    def plan(self):
        return self.planner.plan(self.agent)

    def update(self, action, observation):
        self.agent.update_history(action, observation)
        with contextlib.redirect_stdout(io.StringIO()):
            self.planner.update(self.agent, action, observation)


def episode(problem, player):
    """The discounted reward, and the seconds a move."""
    earned, started = 0.0, time.perf_counter()
    for step in range(LONGEST_EPISODE):
        action = player.plan()
        earned += DISCOUNT**step * problem.env.state_transition(action, execute=True)
        if problem.env.state.terminal:
            break
        player.update(action, problem.env.provide_observation(problem.agent.observation_model, action))
    return earned, (time.perf_counter() - started) / (step + 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=40)
    parser.add_argument("--seconds", type=float, default=0.1)
    arguments = parser.parse_args()
    rivals = {"Playout": lambda problem, seed: Ours(problem, arguments.seconds, seed)}
    # The first constant is that of pomdp-py's example, and the second the range of the rewards.
    for c in (5, 20):
        rivals[f"POMCP, c = {c}"] = lambda problem, _, c=c: Theirs(problem, arguments.seconds, c)
    results = {name: [] for name in rivals}
    for seed in range(arguments.episodes):
        for name, make in rivals.items():
            problem = new_problem(seed)
            # POMCP gives up when it runs out of particles. That episode is not held against it.
            with contextlib.suppress(*[ValueError] * (name != "Playout")):
                results[name].append(episode(problem, make(problem, seed)))
    for name, rows in results.items():
        earned, seconds = zip(*rows, strict=True)
        margin = 1.96 * statistics.stdev(earned) / len(earned) ** 0.5
        print(
            f"{name:14} earns {statistics.mean(earned):5.1f} ± {margin:.1f} in {len(rows)} episodes, "
            f"at {statistics.mean(seconds) * 1000:.0f} ms a move"
        )


if __name__ == "__main__":
    main()
