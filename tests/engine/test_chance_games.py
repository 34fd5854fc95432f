"""The built-in games of chance follow their rules."""

import random
from collections import Counter

import numpy as np
import pytest
from toys import after

import playout
from playout import CHANCE
from playout.games import Game2048, Pig


def slide_by_hand(line):
    tiles, slid, points = [tile for tile in line if tile], [], 0
    while tiles:
        tile = tiles.pop(0)
        if tiles and tiles[0] == tile:
            tile += tiles.pop(0)
            points += tile
        slid.append(tile)
    return slid + [0] * (4 - len(slid)), points


def test_2048_follows_the_rules():
    rng = random.Random(0)
    for _ in range(8):
        game = Game2048()
        while not game.is_over():
            if game.player == CHANCE:
                game.play(rng.choice([*game.chances()])[0])
                continue
            board, expected = np.array([*map(game.tile, range(16))]).reshape(4, 4), {}
            for move, turns in enumerate((1, 2, 3, 0)):
                rows, points = zip(*map(slide_by_hand, np.rot90(board, turns).tolist()), strict=True)
                if (slid := np.rot90(rows, -turns).ravel().tolist()) != board.ravel().tolist():
                    expected[move] = slid, game.points + sum(points)
            later = {move: after(game, move) for move in game.moves()}
            assert {
                move: ([*map(one.tile, range(16))], one.points) for move, one in later.items()
            } == expected
            game = later[rng.choice([*later])]
        assert not [*game.moves()]


def test_2048_adds_a_four_one_time_in_ten():
    odds = Counter()
    for outcome, probability in after(Game2048(), 0).chances():
        odds[after(Game2048(), outcome).tile(outcome // 2)] += probability
    assert odds == pytest.approx({2: 0.9, 4: 0.1})


@pytest.mark.parametrize("game", [Pig(), Pig(players=4, goal=30), Game2048()], ids=["pig", "pig4", "2048"])
def test_built_in_games_pass_check(game):
    assert playout.check(game, games=5).compiled
