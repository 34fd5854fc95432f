"""`observation_for`: planning on what will be perceived, and keeping a belief."""

import functools

import numpy as np
import pytest
from toys import compiled_twin

import playout

LISTEN, LEFT, RIGHT = range(3)
PLANNING = {"discount": 0.95, "horizon": 12}


class Deaf(playout.Game):
    """Listening costs 1, and is right 85 times in 100. The tiger's door costs 100, and the other pays 10."""

    players = 1
    stochastic = running_score = True

    def __init__(self):
        self.tiger, self.heard, self.total, self.is_open = LEFT, 0, 0, False

    def moves(self):
        return range(3)

    def play(self, move):
        if move == LISTEN:
            self.total -= 1
            self.heard = self.tiger if self.rng.random() < 0.85 else 3 - self.tiger
        else:
            self.total += -100 if move == self.tiger else 10
            self.is_open = True

    def is_over(self):
        return self.is_open

    def score(self, player):
        return self.total

    def resample(self, player, rng):
        self.tiger = LEFT + rng.integers(2)


class Tiger(Deaf):
    def observation_for(self, player):
        return self.heard


@functools.cache
def worths(lead, steps=PLANNING["horizon"]):
    """Of the three moves, when the tiger has been heard on the left `lead` times more than on the right."""
    left = 1 / (1 + (0.15 / 0.85) ** lead)
    hears_left = left * 0.85 + (1 - left) * 0.15
    later = [max(worths(lead + step, steps - 1)) if steps > 1 else 0 for step in (1, -1)]
    listening = -1 + 0.95 * (hears_left * later[0] + (1 - hears_left) * later[1])
    return listening, 10 - 110 * left, 10 - 110 * (1 - left)


def test_the_tiger_is_worth_what_bayes_says(either):
    is_plain = either(Tiger) is Tiger
    result = playout.search(either(Tiger)(), simulations=20_000 if is_plain else 200_000, seed=0, **PLANNING)
    assert (result.move, result.value) == (LISTEN, pytest.approx(worths(0)[0], abs=2.5 if is_plain else 0.7))


@pytest.mark.parametrize("seed", range(6))
def test_whole_episodes_follow_the_optimal_policy(seed):
    world, lead = Tiger(), 0
    world.rng = playout.Rng(seed)
    world.resample(0, world.rng)
    tree = playout.Tree(compiled_twin(Tiger)(), seed=seed, **PLANNING)
    while not world.is_over():
        move = tree.search(simulations=400_000).move  # after two like hearings, two moves differ by 0.5
        assert worths(lead)[move] == max(worths(lead))
        world.play(move)
        if move == LISTEN:
            lead += 1 if world.heard == LEFT else -1
            tree.advance(move, observation=world.heard)


@pytest.mark.parametrize("hearings", [[LEFT], [RIGHT, RIGHT], [LEFT, RIGHT] * 6 + [LEFT]])
def test_the_belief_is_the_posterior(either, hearings):
    tree = playout.Tree(either(Tiger)(), seed=0, horizon=1, selection=playout.UCT(c=1e6))
    for heard in hearings:
        tree.advance(LISTEN, observation=heard)
    means = {stats.move: stats.mean + len(hearings) for stats in tree.search(simulations=6000).moves}
    assert means[LEFT] == pytest.approx(worths(hearings.count(LEFT) - hearings.count(RIGHT))[LEFT], abs=8)


class Code(playout.Game):
    """Each look shows one more digit of four. Then the last one is to be guessed."""

    players = 1

    def __init__(self):
        self.code, self.looks, self.guess = 0, 0, -1

    def moves(self):
        return [0] if self.looks < 4 else range(10)

    def play(self, move):
        self.guess = move if self.looks == 4 else -1
        self.looks += 1

    def is_over(self):
        return self.guess >= 0

    def score(self, player):
        return self.guess == self.code // 1000

    def resample(self, player, rng):
        self.code = rng.integers(10_000)

    def observation_for(self, player):
        return self.code // 10 ** max(self.looks - 1, 0) % 10


def test_particles_that_run_out_are_refilled(either):
    tree = playout.Tree(either(Code)(), seed=0)
    for digit in (3, 1, 4, 7):
        tree.advance(0, observation=digit)
    assert tree.state.code == 7413
    assert tree.search(simulations=200).move == 7


def test_an_observation_that_nothing_explains_leaves_the_tree_as_it_was(either):
    tree = playout.Tree(either(Tiger)(), seed=0, **PLANNING)
    tree.search(simulations=100)
    with pytest.raises(playout.PlayoutError, match=r"observation 'growl' after 0.*Tiger\.observation_for"):
        tree.advance(LISTEN, observation="growl")
    assert tree.root.visits == 100


def test_a_game_that_does_not_say_what_is_perceived_cannot_be_told_an_observation():
    tree = playout.Tree(Deaf(), **PLANNING)
    with pytest.raises(ValueError, match="needs observation_for"):
        tree.advance(LISTEN, observation=LEFT)


def test_a_belief_is_not_saved_in_part(tmp_path):
    tree = playout.Tree(Tiger(), seed=0, **PLANNING)
    tree.advance(LISTEN, observation=LEFT)
    with pytest.raises(playout.PlayoutError, match="holds a belief"):
        tree.save(tmp_path / "tree")


class Bet(playout.Game):
    """Seat 0 takes 0.4, or stakes 1 that seat 1 cannot call a coin. Only the `witness` sees it fall."""

    stochastic = zero_sum = True

    def __init__(self, witness):
        self.witness, self.coin, self.result = witness, 0, 0.0

    def moves(self):
        return range(2)

    def play(self, move):
        if self.player == 1:
            self.result = -0.1 if move == self.coin else 1.1
        elif move:
            self.coin, self.player = self.rng.integers(2), 1
        else:
            self.result = 0.4

    def is_over(self):
        return self.result != 0

    def score(self, player):
        return self.result * (1 - 2 * player)

    def observation_for(self, player):
        return self.coin if player == self.witness else -1


@pytest.mark.filterwarnings("ignore:.*takes all of this position as known")
@pytest.mark.parametrize(("witness", "move", "worth"), [(0, 1, 0.5), (1, 0, -0.1)])
def test_the_others_choose_by_their_own_observations(either, witness, move, worth):
    result = playout.search(either(Bet)(witness), simulations=8000, seed=0)
    assert result.move == move
    assert next(s.mean for s in result.moves if s.move == 1) == pytest.approx(
        worth, abs=0.2 if witness else 0.05
    )


def test_check_finds_an_observation_that_changes_when_asked(either):
    assert playout.check(either(Tiger)(), games=3, horizon=10).games == 3

    class Noisy(Tiger):
        def observation_for(self, player):
            return self.rng.random()

    with pytest.raises(playout.GameError, match=r"observation_for\(0\) gives two answers.*in play"):
        playout.check(Noisy(), horizon=10)


class Showdown(playout.Game):
    """Seat 0 shows its secret card or passes with 2, while seat 1 guesses the card. Twice."""

    def __init__(self):
        self.card, self.rounds, self.guess, self.player = 0, 0, 0, playout.SIMULTANEOUS

    def moves_for(self, player):
        return [0, 1] if player else [self.card, 2]

    def play(self, move):
        self.rounds, self.guess = self.rounds + 1, move[1]

    def is_over(self):
        return self.rounds == 2

    def score(self, player):
        return int(self.guess == self.card) * (2 * player - 1)

    def resample(self, player, rng):
        if player == 1:
            self.card = rng.integers(2)

    def observation_for(self, player):
        return 0 if player else self.card


@pytest.mark.parametrize("shown", [0, 1, np.int64(1)], ids=repr)
def test_a_joint_move_may_show_that_the_root_was_a_wrong_guess(either, shown):
    tree = playout.Tree(either(Showdown)(), seed=0, player=1)
    tree.advance((shown, 0), observation=0)
    assert tree.search(simulations=300).move == tree.state.card == shown


@pytest.mark.filterwarnings("ignore:.*takes all of this position as known")
def test_an_observation_that_hides_who_moves_next_is_reported(either):
    class Unsure(Bet):
        def play(self, move):
            Bet.play(self, move)
            self.player = self.coin

    tree = playout.Tree(either(Unsure)(witness=1), seed=0)
    with pytest.warns(UserWarning, match=r"does not tell who moves next.*Unsure\.observation_for"):
        tree.advance(1, observation=-1)


def test_equal_numbers_in_a_dict_are_one_observation():
    class Labelled(Code):
        def observation_for(self, player):
            return {"digit": super().observation_for(player)}

    tree = playout.Tree(Labelled(), seed=0)
    tree.advance(0, observation={"digit": 3.0})
    assert tree.state.code % 10 == 3
