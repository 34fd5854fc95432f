"""The page in Chromium. What it shows is compared with a second tree that has the same seed."""

import itertools
import math

import pytest
from awkward_games import MARKUP, Diamond, Faulty, Judged, Marked, MarkedPicture, Wide
from driving import number, serving
from nim import Nim

import playout
from playout.games import ConnectFour, RandomTree, TicTacToe
from playout.viewer.watch import textbook_tree


def pair(text):
    return tuple(map(number, text.split(" / ")))


def twin(state, c, simulations):
    tree = textbook_tree(state, c, 1)
    tree.search(simulations=simulations)
    return tree


def first_row(tab, pane=0):
    return {dot["name"]: dot["visits"] for dot in tab.dots(pane) if dot["depth"] == 1}


def visits_by_name(tree):
    return {tree.state.move_name(child.move): child.visits for child in tree.root.children}


def test_the_four_phases_show_the_engines_numbers(serve, visit):
    tab = visit(serve(TicTacToe())).press(*"s" * 30)
    tree = twin(TicTacToe(), 1.4, 30)
    before = {child.move: (child.visits, child.mean) for child in tree.root.children}
    drawn_before = first_row(tab)
    trace = tree._session.trace()
    line = [str(choice.move) for choice in trace.path]

    tab.click("#step-phase")
    assert tab.text("#phase-names [aria-current=step]") == "Select"
    rows = tab.cells("#phase table:first-of-type tbody tr")
    assert len(rows) == 9
    for name, _, visits, mean, exploration, score in rows:
        real_visits, real_mean = before[int(name)]
        bonus = 1.4 * math.sqrt(math.log(30) / real_visits)
        shown = [*map(number, (visits, mean, exploration, score))]
        assert shown == pytest.approx([real_visits, real_mean, bonus, real_mean + bonus], abs=6e-4)
    assert tab.text("#phase tr.chosen button") == line[0]
    assert first_row(tab) == drawn_before
    assert len(tab.dots()) == 31

    tab.click("#step-phase")
    assert tab.text("#phase-names [aria-current=step]") == "Expand"
    assert tab.text("#phase b") == line[-1]
    assert [(dot["name"], dot["depth"]) for dot in tab.dots() if not dot["visits"]] == [(line[-1], len(line))]

    tab.click("#step-phase")
    assert tab.text("#phase-names [aria-current=step]") == "Simulate"
    assert tab.text("#playout").split() == [*map(str, trace.playout)]
    assert [number(tab.text(f"[data-score='{seat}']")) for seat in (0, 1)] == list(trace.scores)
    noughts = (len(line) + len(trace.playout)) // 2
    assert tab.page.locator("#phase svg circle").count() == noughts

    tab.click("#step-phase")
    assert tab.text("#phase-names [aria-current=step]") == "Back up"
    shown = [(row[0], pair(row[2]), pair(row[3])) for row in tab.cells("#phase tbody tr")]
    assert shown[::-1] == [(str(choice.move), choice.before, choice.after) for choice in trace.path]
    assert first_row(tab) == visits_by_name(tree)
    assert tab.text(".count") == "31 simulations"


def test_an_evaluation_is_not_shown_as_a_finished_game(serve, visit):
    tab = visit(serve(Judged())).press(*"nnn")
    assert tab.text("#phase h2") == "Valued at 0.25, −0.25"


def test_a_fast_run_is_the_engines_own_search(serve, visit):
    tab = visit(serve(ConnectFour())).run_until(5000, speed=6)
    tree = twin(ConnectFour(), 1.4, int(number(tab.text(".count b"))))
    assert first_row(tab) == visits_by_name(tree)
    root, best = (next(dot for dot in tab.dots() if dot["line"] and dot["depth"] == row) for row in (0, 1))
    assert best["radius"] / root["radius"] == pytest.approx(math.sqrt(best["visits"] / root["visits"]))
    assert tab.page.locator("#charts polyline").count() == 10


def test_hovering_opening_and_zooming(serve, visit):
    tab = visit(serve(TicTacToe())).press(*"s" * 25)
    child = twin(TicTacToe(), 1.4, 25).root.children[0]
    dot = next(dot for dot in tab.dots() if dot["depth"] == 1 and dot["name"] == str(child.move))
    tab.page.mouse.move(dot["x"], dot["y"])
    tab.settle()
    shown = [number(tab.text(f"[data-fact={fact}]")) for fact in ("visits", "mean", "exploration")]
    bonus = 1.4 * math.sqrt(math.log(25) / child.visits)
    assert shown == pytest.approx([child.visits, child.mean, bonus], abs=6e-4)

    tab.page.dispatch_event("canvas", "wheel", {"deltaY": -400})
    tab.settle()
    assert next(other for other in tab.dots() if other["id"] == dot["id"])["radius"] > dot["radius"]
    tab.press("0")
    tab.page.mouse.dblclick(dot["x"], dot["y"])
    opened = tab.settle().dots()
    assert (opened[0]["id"], len(opened)) == (dot["id"], child.visits)

    tab.page.mouse.down()
    tab.page.mouse.move(dot["x"] + 40, dot["y"] + 30)
    tab.page.mouse.up()
    assert tab.settle().dots()[0]["x"] == pytest.approx(opened[0]["x"] + 40, abs=1)
    assert len(tab.press("Escape").dots()) == 26


def test_the_slider_regrows_the_tree(serve, visit):
    tab = visit(serve(RandomTree())).run_until(100, speed=5)
    simulations, busiest = int(number(tab.text(".count b"))), {}
    for c in (0, 2):
        tab.fill(".c", c)
        assert first_row(tab) == visits_by_name(twin(RandomTree(), c, simulations))
        busiest[c] = max(first_row(tab).values())
    assert busiest[0] > busiest[2]


def test_two_settings_side_by_side(serve, visit):
    tab = visit(serve(RandomTree())).click("[data-view=compare]").run_until(100, speed=5)
    simulations = int(number(tab.text(".count b")))
    for pane, c in enumerate((0.05, 0.7)):
        assert first_row(tab, pane) == visits_by_name(twin(RandomTree(), c, simulations))
    assert first_row(tab.fill(".pane:first-child .c", 0.7), 0) == first_row(tab, 1)


@pytest.mark.parametrize(("state", "where"), [(TicTacToe(), "#board"), (Nim(9), "#move-buttons")])
def test_a_game_is_played_to_its_end(serve, visit, state, where):
    tab = visit(serve(state, seconds=0.05) + "#play")
    while tab.page.get_attribute("#table", "data-turn") != "over":
        tab.click(f"{where} [data-move='0']")
        tab.until("document.querySelector('#table').dataset.turn !== 'engine'")
    replay = state.copy()
    for name in tab.text("#log").split()[1:]:
        replay.play(replay.parse_move(name))
    assert replay.is_over()
    verdicts = {1: "Seat 0 wins", 0: "A draw", -1: "Seat 1 wins"}
    assert tab.text("#turn") == f"Game over: {verdicts[replay.score(0)]}"
    reply = tab.text("#verdict").split()[3].rstrip(":")
    assert tab.cells("#reasons tbody tr")[0][0] == reply
    assert tab.click("#undo").text("#turn") == "Seat 0: your move"


def test_the_heat_map_follows_the_visits(serve, visit):
    tab = visit(serve(ConnectFour(), seconds=0.05) + "#play")
    tab.until("document.querySelector('#run').textContent === 'Think'")
    heat = tab.page.eval_on_selector_all(
        "#board .heat", "all => all.map(one => +one.getAttribute('opacity'))"
    )
    visits = [visits for _, visits in sorted(first_row(tab).items())]
    assert [part / max(heat) for part in heat] == pytest.approx([n / max(visits) for n in visits], abs=0.01)


def test_an_export_opens_offline(tmp_path, visit):
    tree = playout.Tree(ConnectFour(), seed=1)
    tree.search(simulations=3000)
    tree.to_html(path := tmp_path / "tree.html", nodes=200)
    tab = visit(path.as_uri(), offline=True)
    assert first_row(tab) == visits_by_name(tree)
    best = tree.root.children[0]
    tab.press("ArrowDown", "Enter")
    assert number(tab.text("[data-fact=visits]")) == best.visits == tab.dots()[0]["visits"]
    assert tab.page.locator("#node svg circle").count() == 42
    assert [url for url in tab.requests if not url.startswith("data:")] == [path.as_uri()]


def test_a_tree_shows_itself_in_a_notebook(tmp_path, browser):
    tree = playout.Tree(ConnectFour(), seed=1)
    tree.search(simulations=500)
    page = browser.new_page(offline=True)
    page.set_content(tree._repr_html_())
    assert page.frame_locator("iframe").locator("[data-fact=visits]").inner_text() == "500"
    page.context.close()


def test_361_children_stay_readable(serve, visit):
    tab = visit(serve(Wide(), c=0.3)).run_until(1000, speed=6)
    row = sorted((dot for dot in tab.dots() if dot["depth"] == 1), key=lambda dot: dot["x"])
    assert 10 <= len(row) <= 25
    assert max(row, key=lambda dot: dot["radius"])["name"] == "180"
    assert all(b["x"] - a["x"] >= a["radius"] + b["radius"] for a, b in itertools.pairwise(row))
    listed = tab.cells("#moves tbody tr")
    assert len(listed) == 361
    tab.click("#moves tbody tr:last-child button")
    assert listed[-1][0] in first_row(tab)


def test_a_position_with_two_routes_shows_each_edges_visits(tmp_path, visit):
    tree = playout.Tree(Diamond(), seed=1, solve=False, transpositions=True, optimize=False)
    tree.search(simulations=300)
    tree.to_html(path := tmp_path / "tree.html")
    tab = visit(path.as_uri())
    assert first_row(tab) == visits_by_name(tree)
    assert sum(first_row(tab).values()) == 300
    assert sorted(dot["repeated"] for dot in tab.dots() if dot["depth"] == 1) == [False, True]
    assert tab.page.is_visible("#key-repeated")


def test_proofs_are_shown_in_play_but_not_in_the_watch(serve, visit):
    tab = visit(serve(Nim(6)) + "#play")
    tab.until("document.querySelector('#run').textContent === 'Think'")
    assert tab.text("[data-fact=proven]") == "1.000"
    name, _, _, mean, proof = tab.cells("#moves tbody tr")[0]
    assert (name, mean, proof) == ("2", "1.000", "proven")
    tab.click("[data-view=watch]").run_until(200, speed=5)
    assert all(dot["proven"] is None for dot in tab.dots())


@pytest.mark.parametrize("game", [Marked, MarkedPicture])
def test_a_games_text_stays_text(serve, visit, tmp_path, game):
    tree = playout.Tree(game(), seed=1)
    tree.search(simulations=20)
    tree.to_html(path := tmp_path / "tree.html")
    for tab in (visit(serve(game())).press(*"ssssnnn"), visit(path.as_uri())):
        assert MARKUP in [row[0] for row in tab.cells("#moves tbody tr")]
        assert tab.page.text_content("#node .position") == MARKUP
        assert tab.page.locator("img").count() == 0


def test_an_error_in_the_game_is_shown_and_the_page_goes_on(serve, visit):
    tab = visit(serve(Faulty())).press("s")
    assert "ZeroDivisionError: no score for <b>you</b>" in tab.text("#problem")
    assert "awkward_games.py" in tab.text("#problem")
    assert "The moves that lead there" in tab.text("#problem")
    assert tab.click("#problem-close").click("#reseed").text("#reseed").startswith("Seed 2")


def test_tabs_are_independent_and_a_reload_starts_afresh(serve, visit):
    address = serve(TicTacToe())
    first, second = visit(address).press(*"sss"), visit(address).press("s")
    assert (first.text(".count b"), second.text(".count b")) == ("3", "1")
    first.click("[data-view=compare]").press("s").page.reload()
    assert first.settle().page.locator(".count b").all_inner_texts() == ["0", "0"]
    assert all(url.startswith((address, "data:")) for url in first.requests)


def test_a_stopped_server_is_announced(visit):
    with serving(TicTacToe()) as address:
        tab = visit(address)
    tab.page.wait_for_selector("#problem")
    assert "The server has stopped" in tab.text("#problem")


@pytest.mark.parametrize("mode", ["watch", "compare", "play"])
def test_a_phone_needs_no_sideways_scrolling(serve, visit, mode):
    tab = visit(f"{serve(ConnectFour(), seconds=0.01)}#{mode}", width=360, height=700).press(*"ssssssssn")
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_theme_follows_the_system_and_the_key(serve, visit):
    tab = visit(serve(TicTacToe()), color_scheme="dark")
    assert tab.page.get_attribute("html", "data-theme") == "dark"
    assert tab.press("t").page.get_attribute("html", "data-theme") == "light"
