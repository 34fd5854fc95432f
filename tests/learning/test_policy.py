"""Learning games with secrets or joint moves."""

import functools
import random

import pytest
from learned import trained
from problems import Signs
from secret_games import FORMS, after, look_alikes
from test_cli import command

import playout
from playout.api.tree import session_of
from playout.engine.driver.policy import describe_root
from playout.engine.driver.weights import Reader
from playout.games import KuhnPoker
from playout.learning.model import POLICY_ALONE, Tuning
from playout.native.structs import read

ALONE = Tuning(POLICY_ALONE)


@functools.cache
def compiled(cls):
    return playout.compiled(type(cls.__name__, (cls,), {}))


@functools.cache
def kuhn_model():
    return trained(KuhnPoker(), 6000, ALONE, rounds=100)


def odds_of(game, model, **options):
    result = playout.search(game, evaluator=model, simulations=100, seed=0, **options)
    return {stats.move: share for stats, share in zip(result.moves, result.policy, strict=True)}


def input_of(game, model):
    store = session_of(playout.Tree(game, evaluator=model)).store
    walker, reader = store.rules.walker(0), Reader(store.plan.guide)
    reader.attach(walker.cursor)
    describe_root(store, walker, 0)
    return sorted(read(reader.inputs.tokens, reader.inputs.count))


@pytest.mark.parametrize("form", FORMS)
def test_positions_that_look_alike_give_the_network_the_same_input(form):
    pairs = others = 0
    for seed in range(0, 12, 2):
        game = compiled(form)(seed, 2, 5)
        if not (pair := look_alikes(game, random.Random(seed))):
            continue
        model, (first, second) = trained(lambda _, game=game: game.copy(), 10, ALONE), pair
        assert input_of(first, model) == input_of(second, model)
        assert odds_of(first, model) == odds_of(second, model)
        other = after(game, [move ^ 1 for move in first.made])
        if other.known_to(0) != first.known_to(0):
            assert input_of(other, model) != input_of(first, model)
            others += 1
        pairs += 1
    assert pairs >= 3 and others >= 2


def test_kuhn_poker_is_learned_with_its_bluffs():
    """In every equilibrium, the second seat bluffs a jack and calls with a queen one time in three."""
    jack, queen, king = range(3)

    def second_bets(card, first_move):
        return odds_of(after(KuhnPoker(), [(card + 1) % 3, card, first_move]), kuhn_model())[1]

    assert second_bets(jack, 0) == pytest.approx(1 / 3, abs=0.15)
    assert second_bets(queen, 1) == pytest.approx(1 / 3, abs=0.2)
    assert second_bets(jack, 1) < 0.05 < 0.9 < second_bets(king, 0)


@pytest.mark.parametrize("learners", [1, 2, 16])
def test_joint_moves_are_learned_as_a_mixture(learners):
    game = compiled(Signs)()
    model = trained(game, 3000, ALONE, learners, rounds=100)
    for seat in (0, 1):
        assert odds_of(game, model, player=seat) == pytest.approx({0: 0.25, 1: 0.5, 2: 0.25}, abs=0.08)


def test_the_move_is_drawn_from_the_policy():
    game, model = after(KuhnPoker(), [1, 0, 0]), kuhn_model()
    bets = [playout.search(game, evaluator=model, seed=seed, seconds=60).move for seed in range(150)]
    assert sum(bets) / len(bets) == pytest.approx(odds_of(game, model)[1], abs=0.12)


@playout.compiled
class Signals(playout.Game):
    """Seats 0 and 1 each see a card and give a sign. Their partners, 2 and 3, then guess the cards."""

    players = 4

    def __init__(self, seed=0):
        rng = random.Random(seed)
        self.cards, self.said, self.player = [rng.randrange(2), rng.randrange(2)], [], 0

    def moves(self):
        return range(3 if self.player < 2 else 2)

    def play(self, move):
        self.said.append(move)
        self.player = (self.player + 1) % 4

    def is_over(self):
        return len(self.said) == 4

    def score(self, player):
        return self.said[2 + player % 2] == self.cards[player % 2]

    def resample(self, player, rng):
        for seat in range(2):
            if seat != player:
                self.cards[seat] = rng.integers(2)


def test_partners_agree_on_signals_from_one_deal():
    model, scores = trained(Signals(), 2000, ALONE), []
    for seed in range(12):
        game = Signals(seed)
        while not game.is_over():
            odds = odds_of(game, model)
            game.play(max(odds, key=odds.get))
        scores += game.score(0), game.score(1)
    assert all(scores)


@pytest.mark.parametrize("threads", [1, 2, 16])
def test_a_policy_guides_a_search_when_a_rule_is_chosen(threads):
    game = after(KuhnPoker(), [0, 2, 1])
    result = playout.search(
        game, evaluator=kuhn_model(), selection=playout.PUCT(), simulations=500, threads=threads
    )
    assert (result.move, result.simulations >= 500, result.value > 1.5) == (1, True, True)


def test_a_policy_is_saved_resumed_and_played_by_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kuhn_model().save("kuhn.model")
    game, loaded = after(KuhnPoker(), [1, 0, 0]), playout.Model.load("kuhn.model")
    assert loaded.plays_alone and odds_of(game, loaded) == odds_of(game, kuhn_model())
    learned = command("learn", "kuhn", "--seconds", "0.3", "--resume", "kuhn.model")
    assert "policy alone" in learned.stdout, learned.output
    assert playout.Model.load("kuhn.model").games > loaded.games


def test_ctrl_c_keeps_the_policy(tmp_path):
    def interrupt(now):
        if now.games:
            raise KeyboardInterrupt

    model = playout.learn(KuhnPoker(), seconds=600, progress=interrupt, out=tmp_path / "kuhn.model")
    assert model.plays_alone and model.strength is None
    assert repr(playout.Model.load(tmp_path / "kuhn.model")) == repr(model)
