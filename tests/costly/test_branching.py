"""The choice between a new sample and going deeper follows the scores."""

import statistics

import playout


class Drafting(playout.Game):
    players, costly = 1, ("evaluate",)

    def __init__(self, gain):
        self.gain, self.worth, self.depth = gain, 0, 0

    def sample_move(self, rng):
        return rng.random()

    def play(self, draw):
        self.worth += self.gain + 0.1 * (draw - 0.5) if self.depth else draw
        self.depth += 1

    def is_over(self):
        return False

    def score(self, player):
        return self.worth

    evaluate = score


def share_of_first_drafts(gain, seed):
    tree = playout.Tree(Drafting(gain), seed=seed)
    tree.search(calls=100)
    return len(tree.root.children) / 100, tree.top()[0]


def test_it_goes_deep_where_rewriting_helps_and_wide_where_it_harms():
    deep, wide = ([share_of_first_drafts(gain, seed) for seed in range(5)] for gain in (0.05, -1))
    assert statistics.mean(share for share, _ in deep) < 0.15
    assert statistics.mean(share for share, _ in wide) > 0.3
    # No first draft is worth more than 1.
    assert all(best.score > 2 for _, best in deep)


def test_a_proposer_that_repeats_itself_is_followed_to_the_end():
    class Stubborn(Drafting):
        costly, score_range = True, (0, 10)

        def sample_move(self, rng):
            return 0.5

        def is_over(self):
            return self.depth == 4

    for threads in (1, 8):
        assert playout.search(Stubborn(1), calls=200, threads=threads, seed=0).best.moves == [0.5] * 4


def test_a_loaded_tree_goes_on_as_the_saved_one_would(tmp_path):
    tree = playout.Tree(Drafting(0.01), seed=1)
    tree.search(calls=30)
    tree.save(tmp_path / "tree")
    assert playout.Tree.load(tmp_path / "tree", Drafting(0.01)).search(calls=30) == tree.search(calls=30)
