"""A user's own tree in Chromium. The sums are worked out again from the digits on the page."""

import json
import math
import re
from pathlib import Path

import pytest
from awkward_games import Envelopes
from driving import number
from everyday.delivery_route import DeliveryRoute
from guided_games import NETWORK_WEIGHTS, Walk, network, searched
from learned import trained, value_from_scratch
from test_watch_page import CUT_OFF
from toys import after

import playout
from playout import PUCT, RAVE, Gumbel
from playout.games import ConnectFour, TicTacToe
from playout.learning.model import Tuning

GAMES = Path(__file__).with_name("guided_games.py")


def table(tab, where="#moves"):
    (headings,) = tab.cells(f"{where} thead tr")
    return {row[0]: dict(zip(headings[2:], row[2:], strict=False)) for row in tab.cells(f"{where} tbody tr")}


def worked_out(formula, **terms):
    """The formula as the page writes it, evaluated."""
    python = formula.replace("×", "*").replace("−", "-").replace(",", "")
    python = re.sub(r"√(\w+)", r"√(\1)", re.sub(r"ln (\w+)", r"log(\1)", python)).replace("√", "sqrt")
    return eval(python, {"sqrt": math.sqrt, "log": math.log} | terms)


@pytest.mark.parametrize(("selection", "name"), [(None, "UCT"), (RAVE(), "RAVE"), (PUCT(noise=0.25), "PUCT")])
def test_each_rules_terms_add_up(serve, visit, selection, name):
    tree, result = searched(Walk(), 400, selection=selection)
    tab = visit(serve(tree), reduced_motion="no-preference")
    assert (tab.text("#choice"), tab.text(".count b"), tab.text("#run")) == (result.move, "400", "Run")
    assert tab.page.evaluate(CUT_OFF) == []
    for row in table(tab).values():
        terms = {heading: number(text) for heading, text in row.items() if text != "–"}
        if terms["visits"]:
            score = worked_out(tab.text("#formula b"), N=400, n=terms["visits"], **terms)
            assert score == pytest.approx(terms[f"= {name}"], abs=0.003)
    formula, score = tab.press("ArrowDown", "ArrowDown").text("#sum").split(" = ")
    assert worked_out(formula) == pytest.approx(number(score), abs=0.003)
    assert not any(tab.page.is_visible(one) for one in ("#restart", "#reseed", ".c", "[data-view=play]"))


def test_the_terms_of_a_look_ahead_add_up_and_its_phases_name_the_model(serve, visit):
    model = trained(ConnectFour(), 50, Tuning("Lookahead", 0.1, 0.6))
    tab = visit(serve(searched(ConnectFour(), 200, evaluator=model)[0]))
    assert tab.page.evaluate(CUT_OFF) == []
    for row in table(tab).values():
        terms = {heading: number(text) for heading, text in row.items() if text != "–"}
        score = worked_out(
            tab.text("#formula b"), N=201, n=terms["visits"], **{"mean": terms["minimax"]} | terms
        )
        assert score == pytest.approx(terms["= score"], abs=0.003)
    assert "with N = 201" in tab.press("n").text("#phase")
    tab.press("n", "n")
    assert f"{model!r} values every move here" in tab.text("#phase")
    assert [row[:2] for row in tab.cells("#phase tbody tr")] == [
        ["model", "40%"],
        ["game", "60%"],
        ["blend", "100%"],
    ]
    assert number(tab.cells("#phase tbody tr")[1][2]) in (-1, 0, 1)


@pytest.mark.parametrize("share", [0, 0.25])
def test_a_models_value_and_a_playouts_result_are_shown_apart(serve, visit, share):
    model = trained(ConnectFour(), 50, Tuning("UCT", 0.2, share))
    tab = visit(serve(playout.Tree(ConnectFour(), evaluator=model, seed=1))).press("n", "n")
    leaf = after(ConnectFour(), int(tab.text("#phase b")) - 1)
    own = value_from_scratch(model, leaf, 0)
    end = after(leaf.copy(), *(int(name) - 1 for name in tab.press("n").text("#playout").split()))
    assert end.is_over() == bool(share)
    played = end.score(0) if share else 0
    assert f"{model!r} values this position" in tab.text("#phase")
    assert tab.text("#phase h2").startswith("Valued at")
    blended = (1 - share) * own + share * played
    assert number(tab.text("[data-score='0']")) == pytest.approx(blended, abs=0.002)
    shown = [number(row[2]) for row in tab.cells("#phase tbody tr")]
    assert shown == pytest.approx([own, played, blended] if share else [], abs=0.002)


class Harvest(playout.Game):
    """Each move earns its own size, after a windfall that is no step of its own."""

    players, running_score = 1, True

    def __init__(self):
        self.earned, self.steps, self.player = 0.0, 0, 0

    def moves(self):
        return [0.0, 12345.625, 70000.25]

    def chances(self):
        return [(0.5, 0.5), (0.0, 0.5)]

    def play(self, move):
        self.earned += move
        self.steps += self.player != 0
        self.player = playout.CHANCE if self.player == 0 else 0

    def is_over(self):
        return self.steps == 5

    def score(self, player):
        return self.earned


@pytest.mark.parametrize("discount", [0.5, 1])
def test_large_discounted_rewards_add_up(serve, visit, discount):
    tab = visit(serve(playout.Tree(Harvest(), discount=discount, seed=3))).press("n", "n")
    first = tab.text("#phase b")
    moves = [*map(float, [first, *tab.press("n").text("#playout").split()])]
    rewards = [sum(moves[at : at + 2]) for at in range(0, 10, 2)]
    worth = sum(reward * discount**step for step, reward in enumerate(rewards))
    assert number(tab.text("#phase h2").split()[-1]) == pytest.approx(worth, abs=0.001)
    if discount < 1:
        written = tab.page.inner_html("#discounted").split(": ")[1].split(" = ")[0]
        assert worked_out(written.replace("<sup>", "**").replace("</sup>", "")) == pytest.approx(
            worth, abs=0.001
        )
    total, _ = tab.press("n").cells("#phase tbody tr")[0][3].split(" / ")
    assert number(total) == pytest.approx(worth, abs=0.001)


def test_a_saved_tree_opens_with_its_evaluator(command, visit, tmp_path):
    tree, result = searched(after(Walk(), "east"), 100, evaluator=network, batch=4)
    tree.save(path := tmp_path / "walk.tree")
    tab = visit(
        command(f"{GAMES}:Walk", "--moves", "east", "--tree", path, "--evaluator", f"{GAMES}:network")
    )
    assert "network, 4 at a time" in tab.text("#own")
    assert {name: number(row["prior"]) for name, row in table(tab).items()} == pytest.approx(NETWORK_WEIGHTS)
    assert tab.text("#choice") == result.move
    assert not tab.page.is_visible("#step-phase")
    result = tree.search(simulations=1)
    shown = table(tab.press("s"))
    assert {name: int(row["visits"]) for name, row in shown.items()} == {
        one.move: one.visits for one in result.moves
    }


def test_a_tree_of_format_1_opens(command, visit):
    tab = visit(command("connect4", "--tree", Path(__file__).parents[1] / "data" / "connect4-1.tree"))
    assert sum(int(row["visits"]) for row in table(tab).values()) == 120
    assert tab.press("s").text(".count b") == "121"


def test_gumbel_shows_its_draws_and_policy(serve, visit):
    tree, result = searched(Walk(), 60, evaluator=network, selection=Gumbel())
    tab = visit(serve(tree))
    policy = {stats.move: share for stats, share in zip(result.moves, result.policy, strict=True)}
    assert {name: number(row["policy"]) for name, row in table(tab).items()} == pytest.approx(
        policy, rel=0.01
    )
    weights = {name: number(row["prior"]) * math.exp(number(row["σ"])) for name, row in table(tab).items()}
    assert {name: one / sum(weights.values()) for name, one in weights.items()} == pytest.approx(
        policy, rel=0.01
    )
    tab.page.click("#run")
    tab.until("document.querySelector('.count b').textContent === '120'")


def test_a_run_ends_when_the_root_is_proven(serve, visit):
    tree, _ = searched(after(TicTacToe(), 4, 0, 8), 60)
    tab = visit(serve(tree))
    assert "follows the new value" in tab.press("s").text("#phase")
    tab.fill("#speed", 7).page.click("#run")
    tab.page.wait_for_selector("#notice:not(:empty)")
    assert "proven that no move is better" in tab.settle().text("#own")
    assert number(tab.text("[data-fact=proven]")) == tree.root.proven == 0


def test_two_tabs_share_the_tree(serve, visit):
    tree, _ = searched(Walk(), 50)
    address = serve(tree)
    first, second = visit(address).press("n"), visit(address).press("s", "s")
    assert (second.text(".count b"), first.press("s").text(".count b")) == ("53", "54")
    first.fill("#speed", 7).page.click("#run")
    assert number(second.press("s").text(".count b")) > 54


def test_an_own_tree_keeps_the_secrets_of_its_position(serve, visit):
    tab = visit(serve(searched(Envelopes(["mine", "xylophone"]), 200)[0])).press(
        *"nnnn", "ArrowDown", "ArrowDown"
    )
    assert all("mine" in frame and "xylophone" not in frame for frame in tab.frames)
    assert len(tab.frames) > 5


def test_an_export_has_the_terms_too(visit, tmp_path):
    searched(Walk(), 100, evaluator=network)[0].to_html(path := tmp_path / "tree.html")
    tab = visit(path.as_uri())
    assert {name: number(row["prior"]) for name, row in table(tab).items()} == pytest.approx(NETWORK_WEIGHTS)


@pytest.mark.parametrize(
    "options", [{"final": "mean"}, {"selection": playout.Gumbel()}], ids=["mean", "gumbel"]
)
def test_an_export_recommends_what_the_live_page_does(serve, visit, tmp_path, options):
    for seed in range(50):
        tree = playout.Tree(ConnectFour(), seed=seed, **options)
        result = tree.search(simulations=60)
        if result.moves[0].visits < max(stats.visits for stats in result.moves) or "selection" in options:
            break
    tree.to_html(path := tmp_path / "tree.html")
    saved, live, name = visit(path.as_uri()), visit(serve(tree)), ConnectFour().move_name(result.move)
    assert saved.text("#choice") == saved.cells("#moves tbody tr")[0][0] == name
    assert saved.cells("#moves tr") == live.cells("#moves tr")
    assert tree.to_text().splitlines()[1].split()[1] == name


def test_an_export_has_the_optimisers_work_and_its_line(visit, tmp_path):
    tree, result = searched(DeliveryRoute(), 3000)
    tree.to_html(page := tmp_path / "route.html")
    tab = visit(page.as_uri())
    trials = result.simulations - tree.root.visits
    assert tab.text(".count") == f"3,000 simulations, {trials:,} of them by the optimiser"
    nodes = json.loads(tab.page.text_content("#saved"))["nodes"]
    line = [node["name"] for node in sorted(nodes, key=lambda node: node["depth"]) if node["line"]][1:]
    assert len(line) > 1
    assert line == result._line_names[: len(line)]
