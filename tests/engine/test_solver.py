"""Proofs and transpositions against brute force, on random games.

PLAYOUT_CASES=3000 runs it at length.
"""

import os
import random

import pytest
from toys import Graph, Nim, after, solver

import playout
from playout.games import ConnectFour, TicTacToe

UNKNOWN = None
GAMES = max(int(os.environ.get("PLAYOUT_CASES", "150")) // 12, 12)


class Keyed(Graph):
    def key(self):
        return self.at


class Duel(Keyed):
    zero_sum = True
    score_range = (-2, 2)


def random_game(rng, kind, players, cycles):
    """Positions are shared, movers arbitrary. Outside a duel no two scores tie, so best play is unique."""
    size, ends = rng.randint(8, 50), 12
    links = {
        at: rng.sample(range(at + 1, min(at + 14, size + ends)), rng.randint(1, 4)) for at in range(size)
    }
    for at in range(1, size) if cycles else ():
        if len(links[at]) > 1 and rng.random() < 0.2:
            links[at][0] = rng.randrange(at)
    columns = [rng.sample(range(100), ends) for _ in range(players)]
    scores = {size + end: [column[end] for column in columns] for end in range(ends)}
    if issubclass(kind, Duel):
        scores = {at: (value := rng.choice((-2, -1, 0, 0, 1, 2)), -value) for at in scores}
    return kind(links, {at: rng.randrange(players) for at in range(size)}, scores)


def possible_values(game):
    """For each position, the outcomes that best play may reach whatever an endless game is worth."""
    ends = {at: tuple(game.scores[at]) for at in range(64) if game.links[at][0] < 0}
    found = {at: set() for at in range(64)}
    for endless in {*ends.values(), (-2.0, 2.0), (2.0, -2.0)} if isinstance(game, Duel) else [None]:
        values = dict.fromkeys(range(64), endless) | ends
        for _ in range(200):
            before = dict(values)
            for at in set(range(64)) - set(ends):
                options = [values[to] for to in game.links[at] if to >= 0]
                values[at] = UNKNOWN if UNKNOWN in options else max(options, key=lambda v: v[game.movers[at]])
            if values == before:
                break
        for at, value in values.items():
            found[at].add(value)
    return found


def assert_proofs_hold(tree, truth):
    waiting, seen, count = [(tree.root, tree.state)], set(), 0
    while waiting:
        node, state = waiting.pop()
        for child in node.children:
            later = after(state, child.move)
            if child.proven is not None:
                assert {value and value[state.player] for value in truth[later.at]} == {child.proven}
                count += 1
            if (state.at, child.move) not in seen:
                seen.add((state.at, child.move))
                waiting.append((child, later))
    return count


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("cycles", [False, True], ids=["acyclic", "cycles"])
@pytest.mark.parametrize(("kind", "players"), [(Duel, 2), (Keyed, 1), (Keyed, 2), (Keyed, 3)])
def test_every_proof_equals_brute_force(either, kind, players, cycles, threads):
    rng, kind, proofs = random.Random(players), either(kind), 0
    for seed in range(GAMES):
        game = random_game(rng, kind, players, cycles)
        truth = possible_values(game)
        selection = rng.choice([playout.UCT(), playout.RAVE()])
        sharing = seed % 4 > 0
        tree = playout.Tree(game, seed=seed, threads=threads, transpositions=sharing, selection=selection)
        while not tree.state.is_over() and len(tree._session.store.history) < 4:
            at, mover = tree.state.at, tree.state.player
            result = tree.search(simulations=rng.choice((15, 1500)))
            proofs += assert_proofs_hold(tree, truth)
            if result.proven is not None:
                assert truth[at] == {result.values} == truth[after(tree.state, result.move).at]
                assert result.proven == result.values[mover] == tree.root.proven
            else:
                assert cycles or not sharing or result.simulations == 15
            tree.advance(rng.choice(tree.state.moves()))
    assert proofs > 4 * GAMES


@pytest.mark.parametrize("transpositions", [False, True])
def test_tictactoe_is_proven_a_draw(transpositions):
    result = playout.search(TicTacToe(), simulations=10**6, seed=0, transpositions=transpositions)
    assert (result.proven, result.values) == (0, (0, 0))
    assert result.simulations < 100_000


@pytest.mark.parametrize("threads", [1, 2])
def test_connect_four_endings(threads):
    rng, checked = random.Random(0), 0
    while checked < 25:
        state = ConnectFour()
        while not state.is_over() and state.filled.bit_count() < 32:
            state.play(state.random_move(playout.Rng(rng.getrandbits(63))))
        if not state.is_over():
            solve, checked = solver(), checked + 1
            result = playout.search(state, simulations=10**6, threads=threads, seed=0)
            assert result.values == solve(state) == solve(after(state, result.move))
            assert result.proven == result.value


def test_one_win_settles_a_node_only_if_none_can_be_better(either):
    links, scores = {0: [1, 2], 2: [3], 3: [4], 4: [5]}, {1: (1, -1), 5: (2, -2)}
    assert playout.search(either(Graph)(links, {}, scores), simulations=100, seed=0).proven == 2


def test_the_shortest_win_and_the_longest_loss(either):
    links = {0: [1, 9, 4], 1: [2], 2: [3], 3: [9], 4: [9]}
    for seed in range(10):
        for score, move in ((2, 1), (-2, 0)):
            result = playout.search(either(Duel)(links, {}, {9: (score, -score)}), simulations=100, seed=seed)
            assert (result.proven, result.move, result.policy[0]) == (score, move, 1)


def test_a_proven_draw_does_not_outrank_a_better_open_move(either):
    class Offer(Nim):
        def moves(self):
            return [0, 1] if self.stones == 500 else [1, 2]

        def play(self, move):
            self.drawn = move == 0
            self.stones = max(self.stones - move, 0) if move else 0

        def score(self, player):
            return 0 if self.drawn else self.prize

        drawn, prize = False, 1

    for prize, move in ((1, 1), (-1, 0)):
        state = either(Offer)(500)
        state.prize = prize
        result = playout.search(state, simulations=200, seed=0)
        assert (result.move, result.value, result.proven) == (move, max(prize, 0), None)


def test_an_untried_move_is_preferred_to_a_proven_loss():
    game = Duel({0: [1, 2]}, {}, {1: (-2, 2), 2: (0, 0)})
    assert {playout.search(game, simulations=1, seed=seed).move for seed in range(20)} == {1}


def test_transpositions_share_their_knowledge(either):
    class KeyedNim(Nim):
        def key(self):
            return self.stones

    result = playout.search(either(KeyedNim)(101), simulations=5000, seed=0)
    assert (result.move, result.proven) == (1, 1)
    assert (
        playout.search(either(KeyedNim)(101), simulations=5000, seed=0, transpositions=False).proven is None
    )
    with pytest.raises(ValueError, match=r"needs Nim.key\(\)"):
        playout.search(Nim(), simulations=1, transpositions=True)


@pytest.mark.parametrize("solve", [False, True])
@pytest.mark.parametrize("threads", [1, 2])
def test_a_cycle_is_left_by_its_winning_exit(either, solve, threads):
    game = either(Keyed)({0: [1, 3], 1: [0, 2]}, {}, {2: (1, -1), 3: (-1, 1)})
    result = playout.search(game, simulations=2000, seed=0, solve=solve, threads=threads)
    assert result.line[:2] == [0, 1]


@pytest.mark.parametrize("seed", range(5))
def test_a_sure_win_goes_before_a_cycle_that_promises_the_same(either, seed):
    game = either(Keyed)({0: [1, 2], 1: [0]}, {}, {2: (1, -1)})
    assert playout.search(game, simulations=500, seed=seed).move == 1


def test_a_false_claim_of_zero_sum(either):
    with pytest.raises(playout.GameError, match=r"declares zero_sum, but score\(\) gives 1 and 0"):
        playout.search(either(Duel)({0: [1]}, {}, {1: (1, 0)}), simulations=5, seed=0)


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_visits_are_exact_in_a_graph(threads):
    tree = playout.Tree(ConnectFour(), threads=threads, seed=0)
    assert sum(stats.visits for stats in tree.search(simulations=100_001).moves) == 100_001
