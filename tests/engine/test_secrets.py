"""No seat chooses by what it cannot know."""

import copy
import pickle
import random

import pytest
from secret_games import (
    FORMS,
    NOTHING,
    PARITY,
    WHOLE,
    Declared,
    Derived,
    Rebuilt,
    after,
    best_alone,
    look_alikes,
)

import playout
from playout import CHANCE
from playout.contract.errors import ObservationWarning


def summary(result):
    return [(move.move, move.visits, move.mean) for move in result.moves]


def overall(result):
    """Rivals who try to outguess each other go round in circles, so no one move's mean settles."""
    return sum(move.visits * move.mean for move in result.moves) / sum(move.visits for move in result.moves)


@pytest.mark.parametrize("form", FORMS)
def test_positions_that_look_alike_get_the_same_search(either, form):
    pairs = [look_alikes(either(form)(seed, 2 + seed % 2, 5), random.Random(seed)) for seed in range(10)]
    assert sum(map(bool, pairs)) >= 6
    for pair in filter(None, pairs):
        first, second = (summary(playout.search(one, simulations=300, seed=1)) for one in pair)
        assert first == second


@pytest.mark.parametrize("form", FORMS)
def test_a_lone_player_gets_what_brute_force_does(either, form):
    """Seeing more would give a higher value, and seeing less a lower one."""
    for seed, sights in enumerate([(NOTHING, PARITY), (PARITY, NOTHING), (WHOLE, NOTHING)]):
        seen = [[WHOLE], *([sight] for sight in sights), [WHOLE]]
        game = either(form)(seed, 1, movers=[0, CHANCE, CHANCE, 0], sights=seen)
        value = playout.search(game, simulations=6000, seed=0).value
        assert value == pytest.approx(best_alone([game]), abs=0.035)


def hiding(form):
    class Hiding(form):
        """The last seat wins by naming the move before. Any seats before those two just move."""

        def score(self, player):
            return float((self.made[-1] == self.made[-2]) == (player == self.movers[-1]))

    return Hiding


HIDING = [*map(hiding, FORMS)]


@pytest.mark.parametrize("threads", [1, 2, 16])
@pytest.mark.parametrize("form", HIDING, ids=[form.__name__ for form in FORMS])
def test_a_move_is_found_as_often_as_its_look_allows(either, form, threads):
    for sight in (NOTHING, PARITY, WHOLE):
        game = either(form)(movers=[0, 1], sights=[[WHOLE, sight], [WHOLE, WHOLE]])
        value = overall(playout.search(game, simulations=3000, seed=0, threads=threads))
        assert value == pytest.approx(1 - sight / WHOLE, abs=0.12)


@pytest.mark.parametrize("form", HIDING, ids=[form.__name__ for form in FORMS])
def test_secrets_below_the_root_are_kept_from_the_searcher_and_between_others(either, form):
    public = [WHOLE] * 3
    for movers, secret in (([0, 1, 0], [NOTHING, WHOLE, WHOLE]), ([0, 1, 2], [WHOLE, WHOLE, NOTHING])):
        game = either(form)(players=3, movers=movers, sights=[public, secret, public])
        value = overall(playout.search(game, simulations=5000, seed=0))
        assert value == pytest.approx(0.25 if movers[-1] == 0 else 0.75, abs=0.08)


@pytest.mark.parametrize("form", HIDING[:3], ids=[form.__name__ for form in FORMS[:3]])
def test_another_seat_remembers_the_card_that_it_was_dealt_before_the_search(either, form):
    class Recalling(form):
        def score(self, player):
            return float((self.made[-1] == self.made[0]) == (player == 1))

    game = either(Recalling)(movers=[CHANCE, 0, 1], sights=[[NOTHING, WHOLE], [WHOLE] * 2, [WHOLE] * 2])
    assert playout.search(after(game, [2]), simulations=4000, seed=0).value < 0.15


class Card:
    def __init__(self, rank):
        self.rank = rank


class FaceDown(playout.Game):
    """Seat 1 has to lay its only card face down, and seat 0 then names its rank. Some cards look alike."""

    def __init__(self):
        self.pile = [Card(rank) for rank in (0, 0, 1, 1, 2, 2)]
        self.hand, self.table, self.named, self.player = [self.pile.pop()], [], -1, 1

    def moves(self):
        return [card.rank for card in self.hand] if self.player else [0, 1, 2]

    def play(self, move):
        if self.player:
            self.table.append(self.hand.pop())
        else:
            self.named = move
        self.player = 0

    def is_over(self):
        return self.named >= 0

    def score(self, player):
        return float((self.named == self.table[0].rank) != player)

    def resample(self, player, rng):
        if player == 0:
            place = self.hand or self.table
            self.pile = sorted([*self.pile, place.pop()], key=lambda card: card.rank)
            rng.shuffle(self.pile)
            place.append(self.pile.pop())


def test_a_forced_move_among_cards_that_look_alike_stays_secret(either):
    result = playout.search(either(FaceDown)(), simulations=3000, seed=0, player=0)
    assert overall(result) == pytest.approx(2 / 3, abs=0.05)


class SealedBids(playout.Game):
    """Both bid at once, unseen. Seat 0 then names the other's bid."""

    def __init__(self):
        self.bids, self.named, self.player = [-1, -1], -1, playout.SIMULTANEOUS

    def moves_for(self, player):
        return range(4)

    def moves(self):
        return range(4)

    def play(self, move):
        if isinstance(move, tuple):
            self.bids, self.player = list(move), 0
        else:
            self.named = move

    def is_over(self):
        return self.named >= 0

    def score(self, player):
        return float((self.named == self.bids[1]) != player)


class SeenBids(SealedBids):
    def seen_as(self, move, player):
        return move[player] if isinstance(move, tuple) else move


class RedrawnBids(SealedBids):
    def resample(self, player, rng):
        if self.bids[0] >= 0:
            self.bids[1 - player] = rng.integers(4)


@pytest.mark.parametrize("form", [SeenBids, RedrawnBids])
def test_the_parts_of_a_joint_move_can_stay_secret(either, form):
    game = either(form)()
    assert playout.search(game, simulations=4000, seed=0).value == pytest.approx(0.25, abs=0.08)
    assert playout.search(after(game, [(1, 2)]), simulations=2000, seed=0).value < 0.32


class HiddenNumber(playout.Game):
    """Seat 0 picks a number unseen, and loses if seat 1 comes near it."""

    def __init__(self):
        self.picks = []

    def sample_move(self, rng):
        return rng.integers(6)

    def play(self, move):
        self.picks.append(move)
        self.player = 1

    def is_over(self):
        return len(self.picks) == 2

    def score(self, player):
        return float((self.picks[0] == self.picks[1]) == player)

    def resample(self, player, rng):
        if player and self.picks:
            self.picks[0] = rng.integers(6)


def test_a_sampled_move_can_stay_secret(either):
    assert playout.search(either(HiddenNumber)(), simulations=4000, seed=0).value > 0.7


@pytest.mark.parametrize("form", HIDING, ids=[form.__name__ for form in FORMS])
def test_a_tree_that_is_told_a_secret_move_does_not_use_it(either, form):
    game = either(form)(movers=[1, 0], sights=[[NOTHING, WHOLE], [WHOLE, WHOLE]])
    tree = playout.Tree(game, player=0, seed=0)
    tree.search(simulations=100)
    tree.advance(3)
    assert tree.search(simulations=2000).value == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize("form", HIDING[:2], ids=[form.__name__ for form in FORMS[:2]])
def test_a_saved_tree_goes_on_as_the_original_does(either, form, tmp_path):
    game = after(either(form)(3, 2, 6), [1])
    tree = playout.Tree(game, player=0, seed=0)
    tree.search(simulations=500)
    tree.save(tmp_path / "tree")
    loaded = playout.Tree.load(tmp_path / "tree", game)
    assert summary(loaded.search(simulations=500)) == summary(tree.search(simulations=500))


class OwnCopy(HIDING[1]):
    def copy(self):
        twin = OwnCopy(movers=self.movers, sights=self.sights)
        twin.made, twin.player = [*self.made], self.player
        return twin


def test_a_position_keeps_its_history_out_of_sight_and_through_every_kind_of_copy():
    game = OwnCopy(movers=[1, 0], sights=[[PARITY, WHOLE], [WHOLE, WHOLE]])
    game.play(3)
    assert "history" not in repr(game)
    for twin in (game.copy(), copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        assert twin == game
        means = {move.move: move.mean for move in playout.search(twin, simulations=2000, seed=0).moves}
        assert means == pytest.approx({0: 0, 1: 0.5, 2: 0, 3: 0.5}, abs=0.06)


def test_what_cannot_be_rebuilt_is_refused():
    edited = after(Rebuilt(), [1])
    edited.made[0] = 2
    with pytest.raises(playout.GameError, match=r"played again, `self.made\[0\]` differs.*Write resample"):
        playout.search(edited, simulations=10)
    with pytest.raises(playout.GameError, match=r"it is stochastic.*Write resample"):
        playout.search(type("Lucky", (Rebuilt,), {"stochastic": True})(), simulations=10)


@pytest.mark.parametrize("form", FORMS)
def test_whole_games_pass_the_check_and_can_be_played(either, form):
    game = either(form)(5, 3, 6)
    assert playout.check(game, games=5, seed=0).games == 5
    duel = playout.match(either(form)(5), {"simulations": 50}, "random", games=4, seed=0, workers=1)
    assert len(duel.games) == 4


class ShowsAll(Derived):
    def observation_for(self, player):
        return tuple(self.made)


class Forgets(Declared):
    def seen_as(self, move, player):
        return move


def test_declarations_that_contradict_each_other_are_refused(either):
    options = {"movers": [CHANCE, 0, 0], "sights": [[NOTHING] * 2, [WHOLE] * 2, [WHOLE] * 2]}
    game = either(ShowsAll)(**options)
    with pytest.raises(playout.GameError, match=r"resample\(0, rng\) changes what observation_for\(0\)"):
        playout.search(after(game, [0]), simulations=10)
    with pytest.raises(playout.GameError, match="changes what observation_for"):
        playout.check(game, seed=0)
    with pytest.raises(playout.GameError, match="then forgets which it was"):
        playout.check(either(Forgets)(**options), seed=0)


def test_observations_without_a_way_to_redraw_get_a_warning():
    class Unshuffled(SealedBids):
        def observation_for(self, player):
            return self.bids[player]

    for ask in (lambda game: playout.search(game, simulations=10), lambda game: playout.check(game, games=2)):
        with pytest.warns(ObservationWarning, match="takes all of this position as known"):
            ask(Unshuffled())


class Unsorted(playout.Game):
    """A card is drawn face down, and then named. The redeal is fair, but sorts nothing."""

    players = 1

    def __init__(self, deals):
        self.deals, self.stock, self.drawn, self.named, self.player = deals, [0, 1, 2, 3], [], -1, CHANCE

    def chances(self):
        return [(card, 1 / 4) for card in self.stock]

    def moves(self):
        return range(4)

    def play(self, move):
        if self.drawn:
            self.named = move
        else:
            self.stock.remove(move)
            self.drawn, self.player = [move], 0

    def is_over(self):
        return self.named >= 0

    def score(self, player):
        return float(self.named == self.drawn[0])

    def resample(self, player, rng):
        cards, size = self.drawn + self.stock, len(self.drawn)
        if self.deals:
            self.drawn, self.stock = playout.deal(cards, [size, 4 - size], rng, lambda card, hand: True)
        else:
            rng.shuffle(cards)
            self.drawn, self.stock = cards[:size], cards[size:]


@pytest.mark.parametrize("deals", [False, True])
def test_a_draw_stays_secret_if_the_redeal_sorts_nothing(either, deals):
    assert playout.search(either(Unsorted)(deals), simulations=4000, seed=0).values[0] < 0.32


@pytest.mark.parametrize("form", FORMS)
def test_one_tree_plays_each_seat_by_what_that_seat_knows(either, form):
    """Seat 1 sees its own card, and not seat 0's. It wins by naming one of them."""

    class Naming(form):
        def score(self, player):
            return float((self.made[-1] == self.made[self.salt]) == (player == 1))

    sights = [[WHOLE, NOTHING], [NOTHING, WHOLE], [WHOLE, WHOLE], [WHOLE, WHOLE]]
    for named, worth in enumerate([0.25, 1]):
        game = either(Naming)(named, movers=[CHANCE, CHANCE, 0, 1], sights=sights)
        tree = playout.Tree(after(game, [2, 3]), seed=0)
        tree.advance(tree.search(simulations=50).move)
        result = tree.search(simulations=2000)
        assert result.moves[0].mean == pytest.approx(worth, abs=0.08)
    assert result.move == 3


def test_an_observation_is_that_of_whoever_decided_first():
    class Told(Derived):
        def observation_for(self, player):
            return self.known_to(player)

    sights = [[WHOLE, NOTHING], *[[WHOLE, WHOLE]] * 3]
    game = after(Told(movers=[CHANCE, 0, 1, 0], sights=sights), [3])
    tree = playout.Tree(game, seed=0)
    tree.advance(1)
    tree.advance(2, observation=(3, 1, 2))
    scores = [after(game, [1, 2, move]).score(0) for move in range(4)]
    assert tree.search(simulations=200).moves[0].mean == pytest.approx(max(scores))


def test_an_observation_that_shows_a_later_secret_is_refused():
    class Peeking(Derived):
        def observation_for(self, player):
            return tuple(self.made)

    game = Peeking(movers=[0, 1, 0, 1], sights=[[WHOLE, WHOLE], [NOTHING, WHOLE], *[[WHOLE, WHOLE]] * 2])
    with pytest.raises(playout.GameError, match=r"resample\(0, rng\) changes what observation_for"):
        playout.search(game, simulations=10)
