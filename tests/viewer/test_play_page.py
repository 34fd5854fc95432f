"""Play in Chromium, as a person uses it."""

import json
from pathlib import Path

import pytest
from awkward_games import DrawnEnvelopes, Ending, EndingForThree, Envelopes, Unprintable
from nim import Nim
from problems import Darts
from tricks import Tricks

import playout
from playout.games import ConnectFour, Game2048, Go, KuhnPoker, TicTacToe

TRICKS = f"{Path(__file__).parents[2] / 'examples' / 'tricks.py'}:Tricks"
HOUR = 3600


def logged(tab):
    return tab.texts("#log span")


def play(tab, name):
    return tab.click(f"#table [data-name='{name}']")


def every_side(tab):
    tab.page.select_option("#seat", label="every side")
    return tab.settle()


def focus_of(tab):
    return tab.page.evaluate("document.activeElement.dataset.name ?? document.activeElement.id")


def test_a_move_is_shown_before_the_engine_thinks(serve, visit):
    tab = play(visit(serve(ConnectFour(), seconds=HOUR) + "#play"), "4")
    assert (logged(tab), tab.text("#turn")) == (["4"], "Player 2: the engine is thinking")
    first = next(frame for frame in map(json.loads, tab.frames) if frame["play"] and frame["play"]["log"])
    assert first["panes"][0]["simulations"] == 0


def test_no_quick_key_is_lost_at_the_default_thinking_time(serve, visit):
    tab = visit(serve(Game2048()) + "#play")
    keys = ["left", "down", "right", "up", "up", "left"] * 6
    for key in keys:
        tab.page.keyboard.press(f"Arrow{key.title()}")
    log, game, played = iter(logged(tab.settle())), Game2048(), 0

    def follow_chance():
        while game.player == playout.CHANCE:
            game.play({game.move_name(outcome): outcome for outcome, _ in game.chances()}[next(log)])

    for key in keys:
        follow_chance()
        legal = {game.move_name(move): move for move in game.moves()}
        if key in legal:
            assert next(log) == key
            game.play(legal[key])
            played += 1
    follow_chance()
    assert (next(log, None), tab.page.is_visible("#problem")) == (None, False)
    assert played > 25


def test_a_refusal_goes_away_with_the_next_move(serve, visit):
    tab = visit(serve(Darts(), seconds=HOUR) + "#play")
    tab.page.fill("#typed", "7")
    assert "off the board" in tab.press("Enter").text("#problem")
    tab.page.fill("#typed", "0.3")
    assert not tab.press("Enter").page.is_visible("#problem")


def test_a_game_outlives_a_reload_and_a_restart(serve, visit):
    address = serve(TicTacToe()) + "#play"
    tab = every_side(visit(address))
    for name in "402":
        play(tab, name)
    tab.page.reload()
    assert logged(tab.turn("yours")) == [*"402"]
    assert logged(visit(address)) == []
    for restart in (lambda: tab.press("r"), lambda: tab.click("#restart"), lambda: tab.press("r", "r")):
        assert logged(restart()) == []
        assert "Undo brings back" in tab.text("#notice")
        assert logged(tab.press("u")) == [*"402"]
    tab.click("[data-view=watch]").press("r").page.reload()
    assert logged(tab.settle().click("[data-view=play]")) == [*"402"]


def test_another_seat_gets_another_deal(serve, visit):
    tab, pairs = visit(serve(KuhnPoker(), seconds=HOUR) + "#play"), []
    for seat in [1, 0] * 8:
        before = tab.texts("#board text")[3 - 2 * seat]
        tab.page.select_option("#seat", str(seat))
        cards = tab.settle().texts("#board text")[1:4:2]
        assert (cards[1 - seat], tab.text("#notice")[:10]) == ("?", "A new deal")
        pairs.append((before, cards[seat]))
    # In one deal, the two seats never hold the same card.
    assert any(before == after for before, after in pairs)


def test_tricks_opens_with_any_deal_unless_one_is_named(command, visit):
    def hand(address):
        return visit(address + "#play").texts("#move-buttons button")

    address = command(TRICKS)
    assert len({" ".join(hand(address)) for _ in range(3)}) > 1
    named = Tricks(deal=5)
    assert hand(command(TRICKS + ":deal=5")) == [*map(named.move_name, named.moves())]


@pytest.mark.parametrize(
    ("state", "words"),
    [
        (Ending(31, 12), "Player 1 wins"),
        (Ending(0, 0), "A draw"),
        (Ending(1, 1), "A shared win"),
        (EndingForThree(2, 5, 5), "Player 2 and Player 3 share the win"),
    ],
)
def test_a_result_has_its_scores(serve, visit, state, words):
    tab = play(visit(serve(state) + "#play"), "end")
    assert tab.text("#turn") == f"Game over: {words}"
    assert tab.texts("#scores dd") == [*map(str, state.scores)]


def test_go_has_black_white_and_resign(serve, visit):
    tab = visit(serve(Go(7), seconds=HOUR) + "#play")
    assert (tab.text("#turn"), tab.texts("#seat option")[:2]) == ("Black: your move", ["Black", "White"])
    assert tab.click("#resign").text("#turn") == "Game over: Black resigns"
    assert tab.press("u").text("#turn") == "Black: your move"


def test_a_record_is_stepped_through(command, visit, tmp_path):
    (record := tmp_path / "game.sgf").write_text("(;SZ[7]KM[0.5];B[dd];W[cc];B[ec];W[];B[])")
    tab = visit(command(record) + "#play")

    def stones():
        return tab.page.locator("#board circle[r^='0.4']").count()

    assert logged(tab) == ["D4", "C5", "E5", "pass", "pass"]
    tab.press("Home")
    assert (tab.text("#ply"), stones()) == ("Move 0 of 5", 0)
    tab.press(".", ".", ".", ",")
    assert (tab.texts("#log .current"), stones()) == (["C5"], 2)
    tab.click("#log span >> text=E5")
    assert (tab.text("#ply"), stones()) == ("Move 3 of 5", 3)
    assert tab.press("End").text("#ply") == "Move 5 of 5"


def test_a_move_from_an_earlier_position_is_a_variation_that_undo_leaves(serve, visit):
    tab = every_side(visit(serve(TicTacToe()) + "#play"))
    for name in "03142":
        play(tab, name)
    assert tab.text("#turn") == "Game over: Player 1 wins"
    assert logged(play(tab.press(",", ","), "2")) == [*"0312"]
    assert logged(tab.press("u")) == [*"03142"]


def test_a_game_that_cannot_print_itself_is_still_played(serve, visit):
    tab = play(visit(serve(Unprintable(), seconds=0.01) + "#play"), "a").turn("yours")
    assert "__str__ (awkward_games.py, line" in tab.text("#board .fault")
    assert "KeyError: 2" in tab.text("#board .fault")
    assert play(tab, "b").turn("over").text("#turn") == "Game over: A draw"


def test_undo_before_the_second_players_first_move_does_not_stall(serve, visit):
    tab = visit(serve(TicTacToe(), seconds=0.01, player=1) + "#play").turn("yours")
    opening = logged(tab)
    assert (logged(tab.press("u")), tab.text("#turn")) == (opening, "Player 2: your move")
    tab.click("#board [data-move='0']").turn("yours")
    assert (logged(tab.press("u", "u")), tab.text("#turn")) == (opening, "Player 2: your move")


@pytest.mark.parametrize(
    ("state", "name"), [(ConnectFour(), "4"), (Nim(21), "2")], ids=["picture", "buttons"]
)
def test_the_focus_returns_after_a_move_by_keyboard(serve, visit, state, name):
    tab = visit(serve(state, seconds=0.05) + "#play")
    tab.page.focus(f"#table [data-name='{name}']")
    for moves in (2, 4):
        tab.press("Enter").until(f"document.querySelectorAll('#log span').length === {moves}")
        assert focus_of(tab.turn("yours")) == name


def test_keys_do_not_go_to_the_control_that_was_last_used(serve, visit):
    tab = visit(serve(TicTacToe(), seconds=HOUR) + "#play")
    tab.page.focus("#seat")
    every_side(tab)
    assert focus_of(tab) != "seat"
    for name in "402":
        play(tab, name)
    tab.click("#undo").press(" ")
    assert (logged(tab), tab.text("#run")) == ([*"40"], "Think")


@pytest.mark.parametrize(("game", "seat"), [(Envelopes, 0), (DrawnEnvelopes, 1)])
def test_no_secret_is_in_the_sockets_frames(serve, visit, game, seat):
    words = ["mine", "xylophone"]
    tab = visit(serve(game(words[::-1] if seat else words), seconds=0.02, player=seat) + "#play")
    for _ in range(2):
        play(tab.turn("yours"), "raise").turn("yours").press("ArrowDown", "ArrowDown", "Enter", "Escape")
    tab.press("Home", ".", "End", "u").turn("yours")
    for view in ("watch", "compare"):
        tab.click(f"[data-view={view}]").press(*"sssnnnn", "ArrowDown", "ArrowDown")
    tab.click("[data-view=play]").page.reload()
    tab.turn("yours")
    assert len(tab.frames) > 30
    assert all("mine" in frame for frame in tab.frames if json.loads(frame)["mode"] == "play")
    assert not any("xylophone" in frame for frame in tab.frames)
