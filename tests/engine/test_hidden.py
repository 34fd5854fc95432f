"""Hidden information and simultaneous moves."""

import collections
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from toys import after, compiled_twin

import playout
from playout.games import KuhnPoker

JACK, QUEEN, KING = range(3)
PASS, BET = 0, 1

# The same rules without the mark that @playout.compiled leaves.
_MEMBERS = {name: value for name, value in vars(KuhnPoker).items() if name != "_playout_boundscheck"}
Kuhn = type("Kuhn", (playout.Game,), _MEMBERS)


@pytest.mark.parametrize("cls", [Kuhn, KuhnPoker])
@pytest.mark.parametrize("line", [[], [PASS, BET]])
def test_the_opponents_true_card_has_no_effect(cls, line):
    trees = [playout.Tree(after(cls(), QUEEN, other, *line), seed=3) for other in (JACK, KING)]
    one, other = (tree.search(simulations=2000) for tree in trees)
    assert one == other
    assert one.proven is None


@pytest.mark.parametrize("cls", [Kuhn, KuhnPoker])
def test_dealing_inside_the_tree_leaks_nothing(cls):
    results = []
    for other in (JACK, KING):
        tree = playout.Tree(cls(), seed=3)
        for card in (QUEEN, other):
            tree.search(simulations=500)
            tree.advance(card)
        assert tree.root.visits == 0
        results.append(tree.search(simulations=500))
    assert results[0] == results[1]


@pytest.mark.parametrize("threads", [1, 2])
def test_kuhn_values(threads):
    for card, move, call in ((JACK, PASS, -2), (QUEEN, BET, 0), (KING, BET, 2)):
        game = after(KuhnPoker(), card, (card + 1) % 3, PASS, BET)
        result = playout.search(game, simulations=20_000, seed=0, threads=threads)
        means = {stats.move: stats.mean for stats in result.moves}
        assert (result.move, means) == (move, pytest.approx({PASS: -1, BET: call}, abs=0.06))


def test_kuhn_poker_is_worth_minus_one_eighteenth_under_its_equilibrium():
    bets = {(0, 0): (0, 0, 0), (1, 1): (1 / 3, 0, 1), (1, 2): (0, 1 / 3, 1), (2, 3): (0, 1 / 3, 1)}

    def value(game):
        if game.is_over():
            return game.score(0)
        if game.player == playout.CHANCE:
            return sum(odds * value(after(game, card)) for card, odds in game.chances())
        bet = bets[game.turns, game.turns + game.faces_bet()][game.cards[game.player]]
        return bet * value(after(game, BET)) + (1 - bet) * value(after(game, PASS))

    assert value(KuhnPoker()) == pytest.approx(-1 / 18)
    assert playout.check(KuhnPoker()).compiled


class Lead(playout.Game):
    """Player 1 holds two of the cards 0 to 3 and leads one. Player 0 then guesses whether the other is 3."""

    def __init__(self, hand=(0, 1)):
        self.hand, self.led, self.guess, self.player = [*hand], -1, -1, 1

    def moves(self):
        return [self.hand[0], self.hand[1]] if self.player else [0, 1]

    def play(self, move):
        if self.player:
            assert move in self.hand
            self.led, self.player = move, 0
        else:
            self.guess = move

    def is_over(self):
        return self.guess >= 0

    def score(self, player):
        right = self.guess == (sum(self.hand) - self.led == 3)
        return right if player == 0 else not right

    def resample(self, player, rng):
        if player == 0:
            deck = [card for card in range(4) if card != self.led]
            rng.shuffle(deck)
            self.hand = [deck[0], self.led if self.led >= 0 else deck[1]]


def test_searching_for_a_player_who_is_not_to_move(either):
    cls = either(Lead)
    trees = [playout.Tree(cls(hand), player=0, seed=1) for hand in ((0, 1), (2, 3))]
    one, other = (tree.search(simulations=2000) for tree in trees)
    assert one == other
    assert {stats.move for stats in one.moves} == {0, 1, 2, 3}
    with pytest.raises(ValueError, match="not a legal move"):
        trees[0].advance(3)
    trees[0].advance(3, state=after(cls((3, 2)), 3))
    assert trees[0].search(simulations=200).move == 0


class Idle(Lead):
    def resample(self, player, rng):
        pass


class KeepsOrder(Lead):
    def resample(self, player, rng):
        deck = [*self.hand, *(card for card in range(4) if card not in self.hand)]
        if player == 0 and self.led < 0:
            rng.shuffle(deck)
            self.hand = deck[:2]


class Peeks(Lead):
    def resample(self, player, rng):
        if player == 0 and self.led < 0 and rng.random() < 0.5:
            super().resample(player, rng)


class RedealsOwnHand(Lead):
    def resample(self, player, rng):
        super().resample(0, rng)


class ChangesTurn(Lead):
    def resample(self, player, rng):
        self.player = rng.integers(2)


@pytest.mark.parametrize(
    ("cls", "problem"),
    [
        (Idle, "leaks"),
        (KeepsOrder, "leaks"),
        (Peeks, "leaks"),
        (RedealsOwnHand, "own moves"),
        (ChangesTurn, "whose turn"),
    ],
)
def test_check_catches_a_faulty_resample(cls, problem):
    with pytest.raises(playout.GameError, match=problem):
        playout.check(cls())


def test_check_passes_a_sound_resample(either):
    assert playout.check(either(Lead)()).games == 100


@pytest.mark.parametrize(("cls", "problem"), [(RedealsOwnHand, "resample"), (ChangesTurn, "whose turn")])
def test_a_search_catches_what_it_can_of_them(either, cls, problem):
    with pytest.raises(playout.GameError, match=problem):
        playout.search(either(cls)(), simulations=200, seed=0)


class Matrix(playout.Game):
    def __init__(self, payoffs, rounds=1):
        self.payoffs, self.rounds, self.total = np.array(payoffs, float), rounds, 0.0
        self.player = playout.SIMULTANEOUS

    def moves_for(self, player):
        return range(self.payoffs.shape[player])

    def play(self, move):
        row, column = move
        self.total += self.payoffs[row, column]
        self.rounds -= 1

    def is_over(self):
        return self.rounds == 0

    def score(self, player):
        return -self.total if player else self.total


UNEVEN = [[0, -1, 3], [1, 0, -2], [-3, 2, 0]]


@pytest.mark.parametrize(
    ("payoffs", "mixes"),
    [
        ([[1, -1], [-1, 1]], ([1 / 2, 1 / 2], [1 / 2, 1 / 2])),
        ([[3000, -1000], [-2000, 1000]], ([3 / 7, 4 / 7], [2 / 7, 5 / 7])),
        (UNEVEN, ([2 / 6, 3 / 6, 1 / 6], [2 / 6, 3 / 6, 1 / 6])),
        ([[1, -1, 2], [-1, 1, 2], [-2, -2, 0]], ([1 / 2, 1 / 2, 0], [1 / 2, 1 / 2, 0])),
    ],
)
def test_simultaneous_moves_near_the_equilibrium_from_either_seat(either, payoffs, mixes):
    for seat, mix in enumerate(mixes):
        result = playout.search(either(Matrix)(payoffs), simulations=10_000, player=seat, seed=seat)
        policy = {stats.move: share for stats, share in zip(result.moves, result.policy, strict=True)}
        assert policy == pytest.approx(dict(enumerate(mix)), abs=0.03)
        assert result.value == result.values[seat]


def test_the_move_is_drawn_from_the_policy(either):
    game, drawn, expected, ties = either(Matrix)(UNEVEN), collections.Counter(), collections.Counter(), 0
    for seed in range(200):
        result, rival = (playout.search(game, simulations=60, player=seat, seed=seed) for seat in (0, 1))
        drawn[result.move] += 1
        expected.update({one.move: share for one, share in zip(result.moves, result.policy, strict=True)})
        ties += result.move == rival.move
        assert result.line == [result.move] and f"drew {result.move} from" in str(result)
    assert drawn == pytest.approx(expected, abs=20) and ties < 110
    assert result == playout.search(game, simulations=60, player=0, seed=seed)


def test_the_draw_changes_along_a_tree_and_with_workers():
    game = compiled_twin(Matrix)(UNEVEN)
    tree = playout.Tree(game, seed=0)
    tree.search(simulations=5000)
    assert {tree.search(simulations=1).move for _ in range(40)} == {0, 1, 2}
    with ThreadPoolExecutor(2) as pool:
        moves = [
            playout.search(game, simulations=5000, seed=seed % 20, executor=pool).move for seed in range(40)
        ]
    assert {*moves} == {0, 1, 2} and moves[:20] == moves[20:]


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("rounds", [2, 3])
def test_the_luck_of_later_rounds_does_not_blur_the_first_mix(seat, rounds):
    game = compiled_twin(Matrix)(UNEVEN, rounds)
    for seed in range(4):
        result = playout.search(game, simulations=200_000, player=seat, seed=seed)
        policy = {stats.move: share for stats, share in zip(result.moves, result.policy, strict=True)}
        assert policy == pytest.approx({0: 2 / 6, 1: 3 / 6, 2: 1 / 6}, abs=0.02)


@playout.compiled
class Crowd(playout.Game):
    """Each of six seats earns its own number, twice. There are too many joint moves to give each a node."""

    players = 6

    def __init__(self):
        self.player, self.rounds, self.totals = playout.SIMULTANEOUS, 2, [0] * 6

    def moves_for(self, player):
        return range(100)

    def play(self, move):
        for seat in range(6):
            self.totals[seat] += move[seat]
        self.rounds -= 1

    def is_over(self):
        return self.rounds == 0

    def score(self, player):
        return self.totals[player]


def test_a_crowd_finds_its_dominant_move():
    result = playout.search(Crowd(), simulations=100_000, player=4, seed=0)
    assert result.moves[0].move == 99
    assert result.value > 175  # of 198


@pytest.mark.parametrize("threads", [1, 2])
def test_repeated_rounds_and_advancing_by_a_joint_move(threads):
    game = compiled_twin(Matrix)(UNEVEN, rounds=2)
    tree = playout.Tree(game, seed=0, player=1, threads=threads)
    assert tree.search(simulations=200_000).value == pytest.approx(0, abs=0.2)
    with pytest.raises(ValueError, match="tuple of 2 choices"):
        tree.advance(1)
    # A second thread may have grown a tree of its own, with a share that depends on the scheduler.
    in_main_tree = tree._session.store.threads[0].worker.simulations
    tree.advance((1, 0))
    assert tree.state.total == 1
    assert tree.root.visits > 0.075 * in_main_tree > 0
    result = tree.search(simulations=1000)
    assert [stats.move for stats in result.moves] == [1, 0, 2]
    assert result.value == pytest.approx(-1, abs=0.1)
    assert playout.check(game).compiled


class Auction(playout.Game):
    """Chance sets the prize, three players bid at once, and the highest bidder decides whether to buy."""

    players = 3

    def __init__(self):
        self.player, self.prize, self.price, self.bought = playout.CHANCE, None, None, None

    def chances(self):
        return {"small": 0.5, "large": 0.5}.items()

    def moves_for(self, player):
        return [[0], [2]] if player == 2 else [[1]]

    def moves(self):
        return ["buy", "leave"]

    def play(self, move):
        if self.player == playout.CHANCE:
            self.prize, self.player = {"small": 1, "large": 5}[move], playout.SIMULTANEOUS
        elif self.player == playout.SIMULTANEOUS:
            self.price, self.player = max(move)[0], move.index(max(move))
        else:
            self.bought = move == "buy"

    def is_over(self):
        return self.bought is not None

    def score(self, player):
        return (self.prize - self.price) * self.bought * (player == self.player)


def test_chance_joint_moves_and_turns_in_one_game():
    assert playout.check(Auction()).games == 100
    tree = playout.Tree(Auction(), player=2, seed=0)
    tree.advance("large")
    result = tree.search(simulations=2000)
    assert (result.move, result.value) == ([2], pytest.approx(3, abs=0.3))
    tree.advance(([1], [1], [2]))
    assert tree.root.visits > 1500
    assert tree.search(simulations=10).move == "buy"
