"""Play in Chromium, as a person uses it."""

import json
import re
from pathlib import Path

import pytest
from awkward_games import DrawnEnvelopes, Ending, EndingForThree, Envelopes, Unprintable
from nim import Nim
from problems import Darts
from toys import after
from tricks import Tricks

import playout
from playout.games import ConnectFour, Game2048, Go, KuhnPoker, Pig, TicTacToe

TRICKS = f"{Path(__file__).parents[2] / 'examples' / 'tricks.py'}:Tricks"
HEARTS = Path(__file__).parents[2] / "examples" / "everyday" / "hearts.py"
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
    assert (logged(tab), tab.text("#turn")) == (["4"], "Seat 1: the engine is thinking")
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
        (Ending(31, 12), "Seat 0 wins"),
        (Ending(0, 0), "A draw"),
        (Ending(1, 1), "A shared win"),
        (EndingForThree(2, 5, 5), "Seat 1 and Seat 2 share the win"),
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


def test_a_pass_that_answers_yours_is_not_given_the_searchs_figures(serve, visit):
    walls = [point for row in range(5) for point in (5 * row + 3, 5 * row + 1)]  # White leads by komi
    tab = visit(serve(after(Go(5), *walls), seconds=0.05) + "#play").click("text=pass >> visible=true")
    tab.page.wait_for_selector("#verdict:not(:empty)")
    assert re.match(r"The engine played \w+: (by the customs|[1-9]\d*% of)", tab.text("#verdict"))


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
    assert tab.text("#turn") == "Game over: Seat 0 wins"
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
    assert (logged(tab.press("u")), tab.text("#turn")) == (opening, "Seat 1: your move")
    tab.click("#board [data-move='0']").turn("yours")
    assert (logged(tab.press("u", "u")), tab.text("#turn")) == (opening, "Seat 1: your move")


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


def test_no_click_is_lost_while_commands_are_queued(serve, visit):
    tab, names = every_side(visit(serve(ConnectFour()) + "#play")), "1234567" * 3
    tab.page.evaluate(
        """async (names) => {
          for (const [at, name] of [...names].entries()) {
            document.querySelector(`#table [data-name='${name}']`)
              .dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
            await new Promise((resolve) => setTimeout(resolve, at % 4));
          }
        }""",
        names,
    )
    assert (logged(tab.settle()), tab.page.is_visible("#problem")) == ([*names], False)


def test_undo_while_looking_back_loses_no_move(serve, visit):
    tab = every_side(visit(serve(TicTacToe()) + "#play"))
    for name in "0314":
        play(tab, name)
    assert (logged(tab.press(",", "u")), tab.text("#ply")) == ([*"0314"], "Move 2 of 4")


def test_quick_reloads_keep_the_game_the_theme_and_the_heat_map(serve, visit):
    tab = play(every_side(visit(serve(TicTacToe()) + "#play")), "4").press("t").click("#heat")
    tab.page.evaluate(
        "history.replaceState({ ...history.state, names: ['unheard', ...history.state.names] }, '')"
    )
    for _ in range(3):
        tab.page.reload(wait_until="domcontentloaded")
    assert logged(tab.turn("yours")) == ["4"]
    assert (tab.page.get_attribute("html", "data-theme"), tab.page.is_checked("#heat")) == ("dark", False)


def test_a_game_that_the_server_has_lost_is_said_to_be_new(serve, visit):
    tab = play(every_side(visit(serve(TicTacToe()) + "#play")), "4")
    tab.page.evaluate("history.replaceState({ ...history.state, names: ['of another server'] }, '')")
    tab.page.reload()
    assert "no longer has this page's game" in tab.turn("yours").text("#problem")
    assert tab.page.is_visible("#problem")
    assert not play(tab, "0").page.is_visible("#problem")


def test_the_seat_menu_waits_for_enter(serve, visit):
    tab = visit(serve(TicTacToe(), seconds=HOUR) + "#play")
    tab.page.focus("#seat")
    assert tab.press("ArrowDown").text("#turn") == "Seat 0: your move"
    tab.press("ArrowDown", "Enter")
    assert (tab.page.input_value("#seat"), play(tab, "4").text("#turn")) == ("-1", "Seat 1: your move")


def test_a_record_that_is_opened_midway_is_whole_and_stays_its_own(command, visit, tmp_path):
    (record := tmp_path / "game.sgf").write_text("(;SZ[7]RE[W+R];B[dd];W[cc];B[ec];W[ce];B[ee])")
    tab = visit(command(f"{record}:move=2", "--seconds", 0.01) + "#play")
    assert (tab.text("#ply"), tab.text("#record")) == (
        "Move 2 of 5",
        "The record has 5 moves. Its result is W+R.",
    )
    tab.press("End", " ").until("document.querySelector('#run').textContent === 'Think'")
    assert len(logged(tab)) == 5
    play(tab.press(","), "A1").turn("yours")
    assert (len(logged(tab)), tab.text("#record")[:24]) == (6, "A variation after move 4")
    assert logged(tab.press("u")) == ["D4", "C5", "E5", "C3", "E3"]


def test_hearts_is_played_to_its_end_without_drawing_code(command, visit):
    tab = visit(command(HEARTS, "--seconds", 0.001, "--player", 1) + "#play")
    for left in range(13, 0, -1):
        lines = tab.turn("yours").text("#board pre").splitlines()
        hand = lines[1].split()[1:]
        assert (lines[0], len(hand), "The table" in lines) == ("Seat 1 (you)", left, True)
        assert {*tab.texts("#move-buttons button")} <= {*hand}
        if left > 6:
            assert sum(line.endswith(" hidden") for line in lines) == 3
            assert left == 13 or re.fullmatch(r"You: \w\w( · Seat \d: \w\w)*", tab.text("#recent"))
        tab.click("#move-buttons button")
    assert tab.turn("over").text("#turn").startswith("Game over")


def test_restart_gives_a_seeded_game_a_new_setup(command, visit, write):
    rules = """
import playout
class Guess(playout.Game):
    def __init__(self, seed=0): self.number, self.done = seed, False
    def moves(self): return [0]
    def play(self, move): self.done = True
    def is_over(self): return self.done
    def score(self, player): return 0
"""
    for options, count in (("", 3), (":seed=4", 1)):
        tab = visit(command(f"{write('guess.py', rules)}:Guess{options}") + "#play")
        assert len({tab.press("r").text("#board pre") for _ in range(3)}) == count


def test_short_names_are_not_broken_into_letters(serve, visit):
    tab = visit(serve(Pig(), seconds=0.05) + "#play", width=1280).press(" ")
    tab.until("document.querySelector('#moves .link')")
    assert all(link.bounding_box()["height"] < 24 for link in tab.page.locator("#moves .link").all())
