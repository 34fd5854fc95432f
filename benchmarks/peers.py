"""Other libraries, set to the same work: plain UCT with one uniform playout per simulation, no solver."""

import math
import random

import numpy as np
import pyspiel
from mcts.base.base import BaseState
from mcts.searcher.mcts import MCTS
from mctspy.tree.nodes import TwoPlayersGameMonteCarloTreeSearchNode
from mctspy.tree.search import MonteCarloTreeSearch

C = math.sqrt(2)


def open_spiel_bot(game, simulations, seed, *, solve=False, seconds=-1.0):
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(
        game, evaluator, C, simulations, 10_000, solve, seed, False, max_wall_clock_time=seconds
    )


def open_spiel(name, simulations):
    game = pyspiel.load_game(name)

    def search(seed):
        return open_spiel_bot(game, simulations, seed).mcts_search(game.new_initial_state()).explore_count

    return search


class _Wrapped(BaseState):
    """A Playout game behind the interfaces of both Python peers, which want a new state from each move."""

    def __init__(self, game):
        self.game = game
        self.next_to_move = 1 - 2 * game.player

    def get_current_player(self):
        return self.next_to_move

    def get_possible_actions(self):
        return list(self.game.moves())

    def take_action(self, action):
        game = self.game.copy()
        game.play(action)
        return _Wrapped(game)

    def is_terminal(self):
        return self.game.is_over()

    def get_reward(self):
        return self.game.score(0)

    get_legal_actions, move, is_game_over = get_possible_actions, take_action, is_terminal
    game_result = property(get_reward)


def monte_carlo_tree_search(game, simulations):
    def search(seed):
        random.seed(seed)
        MCTS(iteration_limit=simulations, exploration_constant=C).search(initial_state=_Wrapped(game))
        return simulations

    return search


def mctspy(game, simulations):
    def search(seed):
        np.random.seed(seed)
        MonteCarloTreeSearch(TwoPlayersGameMonteCarloTreeSearchNode(_Wrapped(game))).best_action(simulations)
        return simulations

    return search
