"""A script whose waiting step holds secrets."""

import pytest
from deck_builder import DeckBuilder
from script_forms import both_ways, played

import playout
from playout.contract.traits import traits_of
from playout.contract.views import view_key


class Guess(playout.Script):
    """Seat 1 is dealt two of four cards and puts one down. Seat 0 scores by naming the other."""

    score_range = (0, 1)

    def __init__(self):
        self.deck, self.hand, self.down, self.right = [0, 1, 2, 3], [], None, None

    def step(self):
        for _ in range(2):
            card = self.chance([(card, 1 / len(self.deck)) for card in self.deck])
            self.deck.remove(card)
            self.hand.append(card)
        legal = sorted(self.hand)
        self.down = self.choose(1, legal, f"Put down {legal[0]} or {legal[1]}?")
        self.hand.remove(self.down)
        self.right = self.choose(0, range(4)) == self.hand[0]

    def is_over(self):
        return self.right is not None

    def score(self, player):
        return self.right == (player == 0)


class Resampled(Guess):
    def resample(self, player, rng):
        if player == 0:
            unseen, held = sorted(self.deck + self.hand), len(self.hand)
            rng.shuffle(unseen)
            self.hand, self.deck = unseen[:held], sorted(unseen[held:])


class Declared(Guess):
    def seen_as(self, move, player):
        return "?" if self.player == playout.CHANCE and player == 0 else move


@both_ways
@pytest.mark.parametrize("cls", [Resampled, Declared])
def test_no_seat_sees_a_secret_of_a_waiting_step(form, cls):
    game = played(form(cls)(), 3, 1, 1)
    result = playout.search(game, simulations=1000, seed=0, selection=playout.UCT(5))
    means = {one.move: one.mean for one in result.moves}
    assert [means[card] for card in range(4)] == pytest.approx([1 / 3, 0, 1 / 3, 1 / 3], abs=0.1)
    assert result.interpreted == 0
    # Seeing the cards would give 1. Knowing which one seat 1 puts down from each hand gives 2/3 at most.
    assert playout.search(form(cls)(), simulations=1500, seed=0, player=0).values[0] < 2 / 3
    assert playout.check(form(cls)(), games=5)


class Peek(playout.Script):
    """A face-down card is read on the way to the guess, in one of several ways."""

    players, score_range = 1, (0, 1)

    def __init__(self, way):
        self.way, self.pile, self.stakes, self.right = way, [2], 0, None

    def step(self):
        if self.way == "dealt":
            self.pile = [self.chance([(card, 1 / 4) for card in range(4)])]
        card, pile = self.pile[0], self.pile
        self.stakes += self.choose(0, [1])
        if self.way == "operand":
            self.right = self.pile[0] == self.choose(0, range(4))
        else:
            self.right = self.choose(0, range(4)) == (pile[0] if self.way == "list" else card)

    def is_over(self):
        return self.right is not None

    def score(self, player):
        return self.right

    def resample(self, player, rng):
        self.pile = [rng.integers(4)]


@pytest.mark.parametrize(
    ("way", "moves"), [("variable", [1]), ("list", [1]), ("operand", []), ("dealt", [2, 1]), ("dealt", [])]
)
def test_a_secret_that_the_step_has_read_is_redrawn_too(way, moves):
    assert playout.search(played(Peek(way), *moves), simulations=300, seed=0).values[0] < 0.4
    marked = playout.compiled(type("Peek", (Peek,), {}))
    with pytest.warns(Warning, match="reads a secret before the choice"):
        result = playout.search(played(marked(way), *moves), simulations=300, seed=0)
    assert result.values[0] < 0.4


def test_views_of_a_waiting_step_differ_only_by_what_the_seat_knows():
    def view(seat, *moves):
        game = played(Resampled(), *moves)
        return view_key(game, traits_of(game), seat)

    assert view(0, 3, 1) == view(0, 0, 2)
    assert view(1, 3, 1) != view(1, 0, 2)
    assert view(0, 3, 1, 1) == view(0, 1, 2, 1) != view(0, 1, 2, 2)


def test_a_variable_that_only_a_comprehension_has_used_is_no_part_of_a_view():
    class Dealt(Peek):
        def step(self):
            card = self.chance([(card, 1 / 4) for card in range(4)])
            self.pile = [card for _ in range(1)]
            self.right = self.choose(0, range(4)) == self.pile[0]

    games = [played(Dealt(""), card) for card in range(4)]
    assert len({view_key(game, traits_of(game), 0) for game in games}) == 1


def test_a_new_deal_is_searched_in_machine_code():
    for seed in range(5):
        game = DeckBuilder()
        for seat in (1, 0):
            game.resample(seat, playout.Rng(seed))
        assert game.question() == f"Buy which card, for up to {game.seats[0].hand.count('penny')}?"
        assert playout.search(game, simulations=20).interpreted == 0


@playout.compiled
class Tricks(playout.Script):
    score_range = (0, 2)

    def __init__(self):
        self.hands, self.rest, self.won, self.led = [[0, 3], [1, 4]], [2, 5], [0, 0], -1

    def step(self):
        self.led = self.choose(0, self.hands[0])
        self.hands[0].remove(self.led)
        self.hands[1].remove(card := self.choose(1, self.hands[1]))
        self.won[card > self.led] += 1

    def is_over(self):
        return not self.hands[1]

    def score(self, player):
        return self.won[player]

    def resample(self, player, rng):
        unseen = sorted(self.hands[1 - player] + self.rest)
        rng.shuffle(unseen)
        self.hands[1 - player][:], self.rest = sorted(unseen[2:]), unseen[:2]


def test_self_play_deals_anew_before_a_choice_among_the_cards():
    assert playout.learn(Tricks(), seconds=0.5, threads=1, seed=0).games > 0


def test_kuhn_poker_has_its_published_value_though_a_variable_knows_who_is_ahead():
    class Kuhn(playout.Script):
        def __init__(self):
            self.cards, self.said, self.won = [0, 1], "", None

        def step(self):
            ahead = 1 if self.cards[0] > self.cards[1] else -1
            while not self.said.endswith(("pp", "bb", "bp")):
                self.said += self.choose(len(self.said) % 2, "pb")
            self.won = {"pp": ahead, "bp": 1, "pbp": -1}.get(self.said, 2 * ahead)

        def is_over(self):
            return self.won is not None

        def score(self, player):
            return -self.won if player else self.won

        def resample(self, player, rng):
            unseen = [card for card in range(3) if card != self.cards[player]]
            self.cards[1 - player] = unseen[rng.integers(2)]

    assert playout.equilibrium(Kuhn(), target=0.001).values[0] == pytest.approx(-1 / 18, abs=0.002)


def test_another_seats_options_follow_its_redrawn_secrets():
    hands = set()
    for seed in range(20):
        game = played(Resampled(), 3, 1)
        game.resample(0, playout.Rng(seed))
        hands.add(hand := tuple(sorted(game.hand)))
        assert (game.moves(), game.question()) == ([*hand], f"Put down {hand[0]} or {hand[1]}?")
        assert played(game, hand[0]).hand == [hand[1]]
    assert len(hands) > 3
