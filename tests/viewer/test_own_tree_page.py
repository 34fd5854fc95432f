"""A user's own tree in Chromium. The sums are worked out again from the digits on the page."""

import math
import re
from pathlib import Path

import pytest
from awkward_games import Envelopes
from driving import number
from guided_games import NETWORK_WEIGHTS, Walk, network, searched
from learned import trained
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
    assert "The model values every move here" in tab.text("#phase")
    assert "A playout makes up 60" in tab.text("#phase")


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
