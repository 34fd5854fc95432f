"""Watch, Compare and exports in Chromium, with games that strain the page."""

import re

import pytest
from awkward_games import Envelopes, Warehouse, Wide
from driving import number, serving
from problems import Guessing

import playout
from playout.games import ConnectFour, RandomTree, TicTacToe

# Text that is wider than its box, or that lies outside the side panel.
CUT_OFF = """() => {
  const side = document.querySelector('aside').getBoundingClientRect();
  return [...document.querySelectorAll('aside :is(td, dd, button, h2)')]
    .filter(one => one.scrollWidth > one.clientWidth + 1 || one.getBoundingClientRect().right > side.right)
    .map(one => one.textContent);
}"""


@pytest.mark.parametrize("base", [0, 24_000, 24_000_000])
def test_the_sums_of_a_backup_add_up(serve, visit, base):
    tab = visit(serve(Warehouse(base))).run_until(500, speed=6).press("s")
    rows = tab.cells("#phase tbody tr")
    assert rows
    for _, gain, before, after, _ in rows:
        old, new = (number(total.split(" / ")[0]) for total in (before, after))
        assert new - old == pytest.approx(number(gain), abs=2e-3)


def test_long_names_and_large_numbers_are_whole(serve, visit):
    tab = visit(serve(Warehouse())).press(*"s" * 12, "ArrowDown")
    for _ in range(4):
        assert tab.press("n").page.evaluate(CUT_OFF) == []
    rows = tab.cells("#moves tbody tr")
    assert {row[0] for row in rows} == {*Warehouse.NAMES}
    # Scores that differ by a little must not all read the same.
    assert len({row[3] for row in rows}) > 1


def test_a_wide_text_board_can_be_read_and_given_room(serve, visit):
    tab = visit(serve(Warehouse()))

    def size():
        return tab.page.eval_on_selector("#node pre", "pre => parseFloat(getComputedStyle(pre).fontSize)")

    assert 10 <= size() < 12
    edge = tab.page.locator("#divider").bounding_box()
    tab.page.mouse.move(edge["x"] + 4, 300)
    tab.page.mouse.down()
    tab.page.mouse.move(650, 300)
    tab.page.mouse.up()
    assert size() == 12
    assert tab.settle().page.eval_on_selector("#node pre", "pre => pre.scrollWidth <= pre.clientWidth")


def test_a_node_of_the_left_tree_stays_in_the_panel(serve, visit):
    tab = visit(serve(RandomTree()) + "#compare").run_until(100, speed=5)
    dot = max((dot for dot in tab.dots(0) if dot["depth"] == 2), key=lambda dot: dot["visits"])
    tab.page.mouse.click(dot["x"], dot["y"])
    crossed = tab.dots(1)[0]
    tab.page.mouse.move(crossed["x"], crossed["y"], steps=8)
    tab.page.mouse.move(1300, 300, steps=8)
    assert tab.settle().page.get_attribute("#node h2 button:last-child", "data-node") == str(dot["id"])


def test_the_slider_keeps_the_size_of_a_long_search(serve, visit):
    tab = visit(serve(ConnectFour())).run_until(400_000)
    simulations = tab.text(".count b")
    tab.page.focus(".c")
    assert tab.press("ArrowRight").text(".count b") == simulations


def test_a_loop_counts_nodes_and_says_why_it_starts_again(serve, visit):
    tab = visit(serve(RandomTree(depth=2))).fill("#limit", 20).click("#loop").press(*"sss")
    assert tab.text(".count") == "3 simulations, 4 of 20 nodes"
    tab.fill("#speed", 6).page.click("#run")
    tab.page.wait_for_selector("#notice:not(:empty)")
    assert re.fullmatch(
        r"Seed \d+ had only \d+ nodes after 100 simulations, so the loop .*", tab.text("#notice")
    )
    tab = visit(serve(TicTacToe())).fill("#limit", 20).click("#loop").fill("#speed", 6)
    tab.page.click("#run")
    tab.page.wait_for_selector("#notice:not(:empty)")
    assert "reached 20 nodes" in tab.text("#notice")
    tab = visit(serve(TicTacToe())).press(*"s" * 30).fill("#limit", 20).click("#loop")
    assert tab.text(".count") == "30 simulations, over 20 nodes"


@pytest.mark.parametrize("state", [Guessing(), Envelopes(["mine", "theirs"])], ids=["picture", "text"])
def test_a_guessed_secret_is_marked_wherever_it_is_shown(serve, visit, state):
    tab = visit(serve(state)).run_until(100, speed=5).press("s", "n")
    for phase in ("Expand", "Simulate"):
        assert tab.press("n").text("#phase-names [aria-current=step]") == phase
        assert tab.page.is_visible("#phase .guess")
    assert (tab.page.is_visible("#key-guess"), tab.page.is_visible("#node .guess")) == (True, False)
    assert "guesses at what is hidden" in tab.press("n", "ArrowDown").text("#moves")
    assert tab.press("ArrowDown").page.is_visible("#node .guess")
    assert "Seen by" not in tab.text("body")


def test_moves_that_an_export_lacks_are_not_links(visit, tmp_path):
    tree = playout.Tree(Wide(), seed=1)
    tree.search(simulations=1000)
    tree.to_html(path := tmp_path / "tree.html", nodes=10)
    tab = visit(path.as_uri())
    assert set(tab.texts("#moves tbody button")) == {dot["name"] for dot in tab.dots() if dot["depth"] == 1}
    assert len(tab.texts("#moves .unlinked")) > 300
    assert "not in this file" in tab.text("#moves")


def test_a_phone_sees_that_the_server_has_stopped(visit):
    with serving(ConnectFour()) as address:
        tab = visit(address, width=360, height=640).press(*"sssn")
        tab.page.evaluate("scrollTo(0, document.body.scrollHeight)")
    banner = tab.page.wait_for_selector("#problem").bounding_box()
    assert tab.page.evaluate("scrollY") > 100
    assert 0 <= banner["y"] < 640 - banner["height"]
