"""Chance, secrets and joint moves in Chromium."""

from driving import number
from problems import Darts, Signs
from toys import after

import playout
from playout.games import Game2048, KuhnPoker, Pig


def test_outcomes_have_odds_and_no_exploration_term(serve, visit):
    tab = visit(serve(Pig())).press(*"s" * 12, "n")
    assert "whose odds are 17%" in tab.text("#phase")
    roll = next(dot for dot in tab.dots() if dot["depth"] == 1)
    tab.page.mouse.click(roll["x"], roll["y"])
    tab.settle()
    assert (roll["kind"], tab.page.is_visible("#key-chance")) == ("chance", True)
    assert tab.cells("#moves thead tr") == [["outcome", "", "visits", "mean", "odds"]]
    assert [row[-1] for row in tab.cells("#moves tbody tr")] == ["17%"] * 6


def test_an_exported_hidden_game_keeps_its_secret(visit, tmp_path):
    tree = playout.Tree(after(KuhnPoker(), 1, 2), seed=1)
    tree.search(simulations=200)
    tree.to_html(tmp_path / "tree.html")
    tab = visit((tmp_path / "tree.html").as_uri())
    assert tab.page.locator("#node svg text").all_text_contents()[:4] == ["Seat 0", "Q", "Seat 1", "?"]


def test_2048_is_played_with_the_arrow_keys(serve, visit):
    tab = visit(serve(Game2048(), seconds=0.01) + "#play").press("ArrowLeft", "ArrowDown", "ArrowRight")
    moves = tab.page.locator("#log span:not(.outcome)").all_text_contents()
    assert len(moves) >= 2
    assert tab.page.locator("#log .outcome").count() == 2 + len(moves)


def test_a_joint_move_and_a_typed_one(serve, visit):
    tab = visit(serve(Signs(), seconds=0.01) + "#play")
    tab.page.wait_for_selector("#table[data-turn=yours]")
    assert tab.text("#log") == ""
    tab.click("#move-buttons >> text=paper")
    assert tab.text("#log").startswith("Moves: paper ")
    assert "drawn from its mix" in tab.text("#verdict")

    tab = visit(serve(Darts(), seconds=0.01) + "#play")
    tab.page.fill("#typed", "0.3")
    tab.press("Enter").page.wait_for_selector("#table[data-turn=over]")
    assert tab.text("#turn") == "Game over: Seat 0 wins"


def test_n_at_a_hidden_root_is_its_visits(serve, visit):
    tab = visit(serve(KuhnPoker())).press(*"s" * 8)
    (headings,), rows = tab.cells("#moves thead tr"), tab.cells("#moves tbody tr")
    assert [row[headings.index("N")] for row in rows] == ["8", "8"]
    scores = {row[0]: number(row[headings.index("= UCT")]) for row in rows}
    assert tab.press("n").cells("#phase tr.chosen")[0][0] == max(scores, key=scores.get)
