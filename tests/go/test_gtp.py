"""Playout as a GTP engine."""

import contextlib
import io
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from test_gtp_match import gnugo_command

import playout
from playout.games import Go
from playout.go.gtp import commands
from playout.go.gtp.channel import Channel
from playout.go.gtp.client import Engine, RefusalError
from playout.go.gtp.scoring import statuses
from playout.go.gtp.serving import serve

INFO = r"info move (\w+) visits (\d+) winrate (\d+) prior (\d+) lcb (\d+) order (\d+) pv \1(?: (?!info)\w+)*"
# Black has the left and White the right. C5 and G5 are lone stones in the other's area.
SETTLED = [
    *(f"play b {vertex}" for vertex in [*(f"E{row}" for row in range(1, 10)), "H5"]),
    *(f"play w {vertex}" for vertex in [*(f"F{row}" for row in range(1, 10)), "B5"]),
    *(f"play b {vertex}" for vertex in ["A3", "B3", "C3", "D3", "A7", "B7", "C7", "D7", "C1", "C9"]),
    *(f"play w {vertex}" for vertex in ["G3", "H3", "J3", "G7", "H7", "J7", "H1", "H9"]),
]


def talk(*lines, simulations=200, new_tree=lambda state: playout.Tree(state, seed=1), raw=False, start=None):
    source = b"\n".join(line if isinstance(line, bytes) else line.encode() for line in lines)
    channel = Channel(io.BytesIO(source), sink := io.BytesIO())
    settings = commands.Settings(Go, new_tree, simulations=simulations)
    serve(commands.Commands(start or Go(9), settings, channel), channel)
    *replies, rest = sink.getvalue().decode().split("\n\n")
    assert rest == ""
    return replies if raw else [reply.removeprefix("= ") for reply in replies]


def test_the_form_of_lines_and_replies():
    lines = ["\ufeff1 name\r", "", " \t# nothing", "\t22\tproto\x07col_version  # why", "3", "4 fly", "Name"]
    assert talk(*lines, b"\xff\xfe", "5 play b", "6 " + "x" * 200_000, "7 quit", "name", raw=True) == [
        "=1 Playout",
        "=22 2",
        "?3 unknown command",
        "?4 unknown command",
        "? unknown command",
        "? unknown command",
        "?5 syntax error: play takes colour, vertex",
        "?6 syntax error: the line is over 65,536 bytes",
        "=7 ",
    ]
    listed = talk("list_commands")[0].split("\n")
    assert {"quit", "loadsgf", "lz-analyze", "lz-genmove_analyze", "time_left"} <= set(listed)
    assert talk(*(f"known_command {name}" for name in [*listed, "fly"])) == ["true"] * len(listed) + ["false"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["boardsize 4"], "unacceptable size"),
        (["boardsize 25"], "unacceptable size"),
        (["boardsize nine"], "syntax error: 'nine' is not a whole number"),
        (["komi nan"], "syntax error: 'nan' is not a number"),
        (["play red a1"], "syntax error: 'red' is not a colour"),
        (["play b i5"], "syntax error: 'i5' is not a vertex"),
        (["play b k5"], "illegal move"),
        (["play b a10"], "illegal move"),
        (["play BLACK e5", "play White E5"], "illegal move"),
        (["play b a2", "play b b1", "play w a1"], "illegal move"),
        (["play b a1", "undo", "undo"], "cannot undo"),
        (["play b a1", "clear_board", "undo"], "cannot undo"),
        (["fixed_handicap 2", "undo"], "cannot undo"),
        (["fixed_handicap 10"], "invalid number of stones"),
        (["place_free_handicap 81"], "invalid number of stones"),
        (["play b a1", "fixed_handicap 2"], "board not empty"),
        (["set_free_handicap a1 A1"], "bad vertex list"),
        (["set_free_handicap a1 pass"], "bad vertex list"),
        (["set_free_handicap a1"], "bad vertex list"),
        (["loadsgf no/such.sgf"], "cannot load file"),
        (["loadsgf ."], "cannot load file"),
        (["time_settings -1 0 0"], "syntax error: '-1' is not a number from 0 on"),
        (["final_status_list asleep"], "syntax error: 'asleep' is not alive, dead or seki"),
        (["lz-analyze allow b a1"], "syntax error: '' is not a whole number"),
        (["lz-analyze avoid a1 1"], "syntax error: 'a1' is not a colour"),
        (["lz-analyze avoid b a1 0"], "syntax error: '0' is not a number of moves from 1 on"),
        (["lz-analyze avoid b a1:k5 1"], "syntax error: 'k5' is not a point of this board"),
        (["lz-analyze avoid b a1:j9,pass 1"], "allow and avoid leave no move"),
        (["lz-analyze b interval"], "syntax error: '' is not a whole number"),
    ],
)
def test_failures(lines, message):
    *earlier, last = talk(*lines)
    assert (last, [reply for reply in earlier if reply.startswith("?")]) == (f"? {message}", [])


@pytest.mark.parametrize(("rules", "flags"), [("japanese", []), ("new_zealand", ["--allow-all-suicide"])])
def test_moves_undo_and_handicap_agree_with_gnu_go(rules, flags):
    rng, lines = random.Random(1), []
    for size in (*range(5, 12), *range(13, 20)):  # on 12x12 GNU Go departs from the protocol
        lines += [f"boardsize {size}"]
        lines += [line for count in range(2, 11) for line in ("clear_board", f"fixed_handicap {count}")]
    lines += ["boardsize 5", "clear_board"]
    for _ in range(500):
        move = f"play {rng.choice('bw')} {rng.choice('ABCDE')}{rng.randint(1, 5)}"
        lines += [rng.choices([move, "undo", "clear_board"], [60, 8, 1])[0]]
    lines = [line for line in lines for line in (line, "showboard")]
    replies, compared = talk(f"kgs-rules {rules}", *lines)[1:], 0
    with contextlib.closing(Engine([*gnugo_command(), *flags], 20)) as peer:
        for line, reply, board in zip(lines[::2], replies[::2], replies[1::2], strict=True):
            try:
                assert set(peer.ask(line).split()) == set(reply.split()), line
            except RefusalError:
                assert reply.startswith("?"), line
            rows = [re.findall(r"[XO.+]", row) for row in board.split("\n")[1:-1]]
            for mark, colour in (("X", "black"), ("O", "white")):
                ours = {
                    f"{'ABCDEFGHJKLMNOPQRST'[column]}{len(rows) - row}"
                    for row, marks in enumerate(rows)
                    for column in range(len(rows))
                    if marks[column] == mark
                }
                assert ours == set(peer.ask(f"list_stones {colour}").split())
                compared += len(ours)
    assert compared > 3000


def plays(moves):
    return [f"play {move}" for move in moves.split(",")]


def test_play_keeps_to_simple_ko_and_the_engine_to_superko():
    cycle = plays("b A8,w B8,b B9,w C8,b G3,w D9,b C9,w A9")  # Black has sent two, and may return one
    *replies, board = talk(*cycle, "play b B9", "showboard")
    assert replies == [""] * 9
    assert re.findall("[XO.+]", board) == re.findall("[XO.+]", talk(*cycle[:6], "showboard")[-1])
    assert "move B9" not in talk(*cycle, "lz-genmove_analyze b minmoves 99")[-1]
    ko = plays("b A8,b B9,w B8,w C9,w A9")
    assert talk(*ko, "play b B9")[-1] == "? illegal move"
    assert talk(*ko, *plays("b pass,w pass,b B9")) == [""] * 8


def test_play_takes_a_suicide_where_the_loaded_record_would(write):
    for rules, reply in (("NZ", ""), ("Japanese", "? illegal move")):
        path = write("game.sgf", f"(;SZ[9]RU[{rules}]AB[aa]AW[ab][bb][ca])")
        *_, played, move = talk("kgs-rules new_zealand", f"loadsgf {path}", "play b B9", "genmove w")
        assert (played, move[0] != "?") == (reply, True)


def test_play_goes_on_after_two_passes_and_komi_outlasts_undo():
    replies = talk("play b pass", "play w pass", "play b e5", "komi 0.5", "undo", "get_komi", "genmove w")
    assert replies[:-1] == ["", "", "", "", "", "0.5"]
    assert re.fullmatch(r"[A-J]\d|pass", replies[-1])


def test_free_handicap():
    placed = talk("place_free_handicap 12")[0].split()
    assert len(set(placed)) == 12
    assert (
        talk("place_free_handicap 12", "showboard")[1]
        == talk(f"set_free_handicap {' '.join(placed)}", "showboard")[1]
    )


def test_loadsgf(write, capsys):
    path = write("my game.sgf", "(;SZ[7]KM[3];B[cc];W[dd];B[ee])")
    played = ["boardsize 7", "play b c5", "play w d4", "showboard"]
    assert talk(f"loadsgf {path} 3", "showboard", "get_komi") == ["black", talk(*played)[-1], "3"]
    assert talk(f"loadsgf {path}", "undo", "showboard") == ["white", "", talk(*played)[-1]]
    assert talk(f"loadsgf {path} 99") == ["white"]
    bad = write("bad.sgf", "(;SZ[9];B[cc];W[cc])")
    assert talk(*played, f"loadsgf {bad}", "showboard")[-2:] == ["? cannot load file", talk(*played)[-1]]
    assert "move 2, White C7" in capsys.readouterr().err


def test_genmove_plays_its_move_and_reg_genmove_does_not():
    move, refused = talk("genmove b", "genmove b")[0], "? illegal move"
    assert talk("genmove b", f"play w {move}") == [move, refused]
    assert talk("reg_genmove b", f"play w {move}") == [move, ""]


def test_the_tree_is_kept_until_the_position_changes_otherwise():
    trees = []

    def new_tree(state):
        trees.append(playout.Tree(state, seed=1))
        return trees[-1]

    talk("genmove b", "play w a1", "genmove b", "reg_genmove w", new_tree=new_tree, simulations=2000)
    assert len(trees) == 1
    assert trees[0].root.visits > 2000
    for change in ("komi 0", "undo", "play b a1", "clear_board"):
        trees.clear()
        talk("genmove b", change, "genmove w", new_tree=new_tree)
        assert len(trees) == 2, change


def test_scoring_leaves_dead_stones_out():
    *_, dead, alive, seki, score = talk(
        *SETTLED, *(f"final_status_list {status}" for status in ("dead", "alive", "seki")), "final_score"
    )
    assert (dead.split("\n"), len(alive.split()), seki, score) == (["B5", "H5"], 36, "", "B+1.5")


def test_genmove_analyze_reports_and_then_plays():
    first, *reports, last = talk("9 lz-genmove_analyze w 1", simulations=1000)[0].split("\n")
    assert re.fullmatch(f"{INFO}(?: info.*)?", reports[-1])
    entries = re.findall(INFO, reports[-1])
    assert (first, last) == ("=9", f"play {entries[0][0]}")
    visits, rates, priors, bounds, order = ([int(entry[at]) for entry in entries] for at in range(1, 6))
    assert (sum(visits), order) == (1000, [*range(len(entries))])
    assert all(0 <= bound <= rate <= 10_000 for bound, rate in zip(bounds, rates, strict=True))
    assert 0 < sum(priors) < 10_050


def test_analysis_of_a_game_without_priors():
    [reply] = talk("lz-genmove_analyze b", simulations=20, start=Go(5, playouts="uniform"))
    assert {prior for _, _, _, prior, *_ in re.findall(INFO, reply)} == {str(round(10_000 / 26))}


@pytest.mark.parametrize(("colour", "wins"), [("b", True), ("w", False)])
def test_rates_are_for_the_side_to_move(colour, wins):
    reply = talk("komi -40", f"lz-genmove_analyze {colour} interval 100 maxmoves 1", simulations=2000)[-1]
    ((_, _, rate, *_),) = re.findall(INFO, reply.split("\n")[-2])
    assert (int(rate) > 5000) == wins


def variations(reply):
    return [line.split() for line in re.findall(r"pv ((?:(?!info)\w+ ?)+)", reply.split("\n")[-2])]


def test_allow_and_avoid_choose_the_moves_that_are_searched():
    everywhere = {f"{column}{row}" for column in "ABCDEFGHJ" for row in range(1, 10)} | {"pass"}
    for words, expected in [
        ("allow b A1,c3:B2 1", {"A1", "B2", "B3", "C2", "C3", "pass"}),
        ("allow b A1 1 allow B J9, 5 avoid b pass,resign 1", {"A1", "J9"}),
        ("avoid b A2:J9 1", {name for name in everywhere if name[1] == "1"} | {"pass"}),
        ("allow w A1 1", everywhere),
    ]:
        reply, later = talk(
            f"lz-genmove_analyze b 100 minmoves 99 {words}", "lz-genmove_analyze b minmoves 99"
        )
        assert {line[0] for line in variations(reply)} == expected
        assert reply.split()[-1] in expected
        assert len(variations(later)) >= 81
    reply = talk("lz-genmove_analyze b allow b A1 1 avoid b pass 1", simulations=300)[0]
    assert re.findall(INFO, reply)[-1][:2] == ("A1", "300")


def test_a_restriction_lasts_for_its_number_of_moves():
    words = "allow b A1,A2,A3 3 allow w J1,J2,J3 2 avoid b pass 9 avoid w pass 9"
    best = variations(talk(f"lz-genmove_analyze b {words}", simulations=5000)[0])[0]
    assert [name[0] for name in best[:3]] == ["A", "J", "A"]
    assert best[3][0] not in "AJ"


def test_avoid_holds_for_passing_and_resigning_too():
    won, lost = [*SETTLED, "komi -20", "play w pass"], [*SETTLED, "komi 40"]
    for lines, word in ((won, "pass"), (lost, "resign")):
        for words, chosen in (("", True), (f"avoid b {word} 1", False)):
            reply = talk(*lines, f"lz-genmove_analyze b {words}", simulations=1000)[-1]
            assert reply.endswith(f"play {word}") == chosen


def test_a_fault_of_ours_fails_one_command(capsys):
    replies = talk("genmove b", "lz-analyze 1", "name", new_tree=lambda state: 1 // 0)
    assert replies[0].startswith("? internal error: ZeroDivisionError")
    assert (replies[1:], capsys.readouterr().err.count("Traceback")) == (["=", "Playout"], 2)


def test_no_line_ends_the_engine_or_shows_a_fault():
    rng = random.Random(0)
    names = [name for name in talk("list_commands")[0].split() if name != "quit"]
    words = ["b", "W", "pass", "e5", "A1", "z99", "0", "9", "-1", "1e999", "9" * 5000, "²", "dead", "byoyomi"]
    lines = [" ".join([rng.choice(names), *rng.choices(words, k=rng.randint(0, 3))]) for _ in range(600)]
    replies = talk(*lines, simulations=2, raw=True)
    assert len(replies) == len(lines)
    assert [reply for reply in replies if reply[0] not in "=?" or "internal" in reply] == []


def test_a_session_as_lizzie_has_it(write):
    noisy = write(
        "noisy.py",
        """
        import os
        from playout.games import Go

        print("from Python")
        os.write(1, b"from native code")
        """,
    )
    arguments = [sys.executable, "-m", "playout", "gtp", f"{noisy}:Go:size=9", "--reported-version", "0.17"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with ThreadPoolExecutor(1) as reader, subprocess.Popen(arguments, text=True, **pipes) as engine:

        def send(text):
            print(text, file=engine.stdin, flush=True)

        def read():
            return reader.submit(engine.stdout.readline).result(200)

        try:
            send("1 version\n2 lz-analyze 2")
            assert [read(), read(), read()] == ["=1 0.17\n", "\n", "=2\n"]
            visits = [sum(int(entry[1]) for entry in re.findall(INFO, read())) for _ in range(3)]
            assert 0 < visits[0] < visits[1] < visits[2]
            send("3 play B E5\n4 lz-analyze 2")
            while (line := read()).startswith("info"):
                pass
            assert [line, read(), read(), read()] == ["\n", "=3 \n", "\n", "=4\n"]
            assert "E5" not in [entry[0] for entry in re.findall(INFO, read())]
            engine.stdin.close()
            assert reader.submit(engine.stdout.read).result(60).endswith("\n")
            assert (engine.wait(60), "from native code" in engine.stderr.read()) == (0, True)
        finally:
            engine.kill()


def position(*rows):
    """Commands that set up a drawn board."""
    points = [
        (mark, f"{'ABCDEFGHJ'[at]}{len(rows) - y}")
        for y, row in enumerate(rows)
        for at, mark in enumerate(row)
    ]
    return [
        f"boardsize {len(rows)}",
        *(f"play {'bw'[mark == 'O']} {name}" for mark, name in points if mark != "."),
    ]


def test_chains_that_dare_not_fill_their_shared_liberties_are_in_seki():
    marks = "".join(["X.OXX.X", "X.OXXXX", "XXOXX.X", "OOXXXXX", ".OOOOOO", "OOOOOOO", "O.OOO.O"])
    state = Go(7)
    state.set_up(*([at for at in range(49) if marks[at] == mark] for mark in "XO"))
    found = statuses(state, dead=[])
    assert (found["seki"], len(found["alive"])) == ([[0, 7, 14, 15], [2, 9, 16]], 2)
    state.set_up(empty=[3])
    assert statuses(state, dead=[])["seki"] == []


def test_it_passes_when_it_has_won_cleans_up_when_asked_and_resigns_when_it_has_lost():
    board = position(*["..XO...", "XXXO...", "..XOOOO", "..XO...", "XXXO.X.", "..XO...", "..XO..."])
    won = [*board, "komi 20", "play b pass"]
    assert talk(*won, "genmove w", simulations=1000)[-1] == "pass"
    assert talk(*won, "kgs-genmove_cleanup w", simulations=1000)[-1] in ("F4", "E3", "G3", "F2")
    assert talk(*board, "komi 40", "genmove b", "showboard", simulations=5000)[-2:] == [
        "resign",
        talk(*board, "showboard")[-1],
    ]
