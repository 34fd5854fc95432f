"""Records as programs and people really save them."""

import json
import random

import pytest
from sgfmill import sgf, sgf_moves
from test_cli import command

import playout
from playout.cli.specs import load_game
from playout.cli.view import _whole_record
from playout.games import Go
from playout.go.sgf import nodes
from playout.go.sgf.reading import stones
from playout.go.sgf.writing import as_sgf

GAME = "(;GM[1]FF[4]PB[{name}]SZ[9]KM[6.5];B[cc]C[{name}];W[gg];B[cg])"
POSITION = ("C7 C3", "G3", "W", 9, 6.5)
# Black has just taken a ko at C4, and White's retake would be [bb].
KO = "(;SZ[5]AB[ba][ab][bc]AW[bb][ca][db][cc];B[cb]"


def summary(state):
    black, white = (" ".join(map(state.move_name, stones(state, player))) for player in (0, 1))
    return black, white, "BW"[state.player], state.size, state.komi


@pytest.fixture
def save(tmp_path):
    def save(content, name="game.sgf"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / name)

    return save


@pytest.mark.parametrize("declared", ["", "CA[UTF-8]", "CA[no such thing]"])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("本因坊", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "euc_jp")),
        ("이창호", "cp949"),
        # The last byte before the bracket looks like the start of a pair, a backslash, or a bracket.
        ("André", "latin-1"),
        ("é\\] é", "cp1252"),
        ("Иван", "cp1251"),
        ("能", "shift_jis"),
        ("ｱ表", "shift_jis"),
        ("ゾ)", "shift_jis"),
        ("功", "big5"),
        ("乗", "gbk"),
        ("ぼぽ", "iso2022_jp"),
    ],
)
def test_encodings(save, name, encoding, declared):
    text = GAME.format(name=name).replace("FF[4]", declared)
    assert summary(load_game(save(text.encode(encoding)))) == POSITION


@pytest.mark.parametrize(
    "text",
    [
        "(\r\nKM[6.5]\r\nSZ[9]\r\n;B[cc];W[gg];B[cg])\r\n\x1a",
        "(SZ [9]KM[6.5](;B[cc];W[gg];B[cg])(;B[aa]))",
        "(;GaMe[1]SiZe[9]KoMi[6.5];Black[cc];White[gg];Black[cg])",
        "Here it is (see [1]) (;-)\n\n(;SZ[9]KM[6.5];B[cc];W[gg];B[cg])\n-- \nBye (really",
        "(;SZ[9]KM[6.5](;B[cc](;W[gg](;B[cg])(;B[aa]))(;W[aa]))(;B[aa]))",
        "(;SZ[9]KM[6.5]C[a \\] and (;B[aa\\]) \\\\];B[cc];W[gg];B[cg];)",
        "(;SZ[ 9:9 ]KM[6,5];B[CC];W[g\ng];B [cg])",
        "(;SZ[9]KM[6.5];B[C7];W[g3];B[C 3])",
        "(;SZ[9]KM[6.5]AB[C3:C7]AW[G3];AE[C4:ce][C6]PL[W])",
        "(;SZ[9]KM[6.5];B[cc](;W[gg];B[cg]);W[aa];B[bb])",
        "(;SZ[9]KM[6.5];B[cc](;W[gg](;B[cg])\n;B[aa](;W[bb]);W[dd])(;W[ee]);W[ff](;B[aa]);)",
        "(;SZ[9]KM[0]HA[0]RU[Japanese]AP[GNU Go:3.8]AP[foxwq];B[cc];W[gg];B[cg])",
        "(;FF[4];SZ[9]KM[650];B[cc]W[gg];B[cg])",
        "(;SZ[9]KM[325];B[cc];W[];B[tt];W[gg];B[cg])",
        "(;SZ[9]KM[3.25];B[cc];B[cg];W[gg];PL[W])",
        "(;SZ[9]KM[6.5]HA[2];AB[cc][cg];W[gg]PL[w])",
        "(;SZ[9]KM[6.5]AB[cc:dg]AW[gg]AB[]PL[2];AE[dg:dc][cd:cf])",
        "(;SZ[9]KM[6.5];B[cc];W[gg];B[cg];W[];B[])",
        "(;SZ[9]KM[6.5];B[cc];W[gg];B[cg])(;SZ[19];B[aa])(;B[",
        "(;SZ[9]KM[6.5];B[cc];W[gg]" + "(;" * 2000 + "B[cg]" + ")" * 2001,
    ],
    ids=lambda text: text[:50],
)
def test_quirks(save, text):
    state = load_game(save(text))
    assert (summary(state), state.is_over()) == (POSITION, False)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("(;)", "", ("", "", "B", 19, 7.5)),
        ("(;KM[375];B[pd])", "", ("Q16", "", "W", 19, 7.5)),
        ("(;KM[0]RU[Chinese]AP[foxwq];B[R16];W[J1])", "", ("R16", "J1", "B", 19, 7.5)),
        ("(;KM[0]RU[Chinese]AP[CGoban:3])", "", ("", "", "B", 19, 0)),
        ("(;KM[0]HA[1]RU[Chinese]AP[foxwq])", "", ("", "", "B", 19, 0)),
        ("(;HA[2]AB[pd][dp])", "", ("Q16 D4", "", "W", 19, 0.5)),
        ("(;HA[2]KM[0];W[dd])", "", ("Q16 D4", "D16", "B", 19, 0)),
        ("(;HA[2]KM[0];B[aa];B[bb])", "", ("A19 B18", "", "W", 19, 0)),
        ("(;SZ[5]AB[aa];W[cc];B[dd])", ":move=0", ("A5", "", "W", 5, 7.5)),
        ("(;SZ[5];B[aa];W[ba];W[ab];B[ba])", ":move=2", ("A5", "B5", "W", 5, 7.5)),
        ("(;SZ[5];B[aa];W[ba];W[ab];B[ba])", ":move=3", ("", "B5 A4", "B", 5, 7.5)),
        ("(;SZ[9])\n(SZ[5]KM[six];B[aa])", ":game=2,komi=6,playouts=uniform", ("A5", "", "W", 5, 6)),
        (KO + ";W[ee];B[de];W[bb])", "", ("B5 A4 B3 D1", "C5 B4 D4 C3 E1", "B", 5, 7.5)),
    ],
)
def test_positions(save, text, options, expected):
    assert summary(load_game(save(text) + options)) == expected


@pytest.mark.parametrize(
    "rules", ["NZ", "New Zealand", "GOE", "Ing", "Tromp-Taylor", "koPOSITIONALscoreAREAtaxNONEsui1"]
)
def test_a_suicide_takes_its_chain_off_where_the_rules_allow_it(save, rules):
    text = f"(;SZ[9]RU[{rules}]AW[ab][bb][ca]AB[aa];B[ba]"
    state = load_game(save(text + ")"))
    assert (summary(state)[:3], state.passes) == (("", "C9 A8 B8", "W"), 0)
    assert summary(load_game(save(text + ";W[aa];B[ba];W[ba])")))[:3] == ("", "A9 B9 C9 A8 B8", "B")


def test_a_ko_holds_at_the_end_and_a_longer_cycle_may_repeat(save):
    state = load_game(save(KO + ")"))
    assert "B4" not in map(state.move_name, state.moves())
    # Black adds a second stone, White takes both, and Black takes one back: the first position again.
    start = "(;SZ[5]AB[ba][cb][da]AW[ab][bb]"
    state = load_game(save(start + ";B[aa];W[ca])"))
    assert (state.stone(1), state.is_legal(1)) == (None, False)
    assert summary(load_game(save(start + ";B[aa];W[ca];B[ba])")))[:2] == ("B5 D5 C4", "A4 B4")


@pytest.mark.parametrize("name", ["GAME.SGF", "my game: 1.sgf", "game.sgf.txt", "download"])
def test_names(save, name):
    assert summary(load_game(save(GAME.format(name=""), name))) == POSITION


@pytest.mark.parametrize(
    ("text", "options", "status", "words"),
    [
        ("", "", 1, "is empty"),
        ("(;SZ[9]\n;B[cc]);W[dd])", "", 1, "moves follow the closing bracket in line 2"),
        ("<html>(404)</html>", "", 1, "is not an SGF file"),
        ("(;GM[11]SZ[11];B[a1])", "", 1, "another game than Go: it has GM[11]"),
        ("(;SZ[21])", "", 1, "SZ[21], and a board must be square, from 5 to 19"),
        ("(;SZ[9:13])", "", 1, "must be square"),
        ("(;KM[six])", "", 1, "KM[six], which is no komi"),
        ("(;SZ[9];B[cc];W[d", "", 1, "is cut short"),
        ("(;SZ[9]\r\n;B[cc]\r\n> ;W[dd])", "", 1, "line 3 has '> ;W[dd])'"),
        ("(;SZ[9];B[cc];W[dd];B[dd])", "", 1, "move 3, Black D6, is on a stone"),
        ("(;SZ[9];B[cc];W[j\x1b])", "", 1, "move 2, White [j\\x1b], is off the board"),
        ("(;SZ[9]AB[ab][ba];W[aa])", "", 1, "move 1, White A9, is suicide"),
        ("(;SZ[9]RU[koSIMPLEscoreAREAsui0]AB[ab][ba];W[aa])", "", 1, "is suicide"),
        ("(;SZ[9];B[K3])", "", 1, "Black [K3], is off the board"),
        ("(;SZ[9];B[I3])", "", 1, "Black [I3], is off the board"),
        ("(;SZ[9];B[A10])", "", 1, "Black [A10], is off the board"),
        (KO + ";W[bb])", "", 1, "move 2, White B4, retakes a ko"),
        ("(;SZ[9];B[cc];AB[aa:kk])", "", 1, "AB[aa:kk] in the setup after move 1"),
        ("(;SZ[9]AB[ab][ba]AW[aa])", "", 1, "A9 without a liberty"),
        ("(;SZ[5]HA[4];W[aa])", "", 1, "HA[4] without its stones"),
        ("(;" + " " * nodes.LARGEST_FILE + ")", "", 1, "over 16 MB"),
        ("(;" * 10**6, "", 1, "over 5,000 deep"),
        ("(" + ";" * 10**6 + ")", "", 1, "over 500,000 nodes"),
        ("(;C[]" + "A " * 10**6 + ")", "", 1, "over 500,000 nodes"),
        ("(" + ";B[]" * 3001 + ")", "", 1, "over 3,000 moves"),
        ("(;)(;)", ":game=3", 1, "has 2 games"),
        ("(;B[aa])", ":move=2", 2, "has 1 moves"),
        ("(;)", ":move=-1", 2, "move must be at least 0"),
        ("(;)", ":size=9", 2, "A record takes: move, game"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(save, text, options, status, words):
    run = command("analyze", save(text) + options)
    assert (run.exit_code, run.stdout, len(run.stderr.splitlines())) == (status, "", 1)
    assert words in run.stderr


def test_a_missing_file_suggests_its_neighbour(save):
    assert "Did you mean game.sgf?" in command("analyze", save("").replace("game.sgf", "gane.sgf")).stderr


def test_damaged_records_are_read_or_refused(save):
    rng, refused = random.Random(0), 0
    for _ in range(400):
        data = bytearray(f"{KO};W[ee]KM[6.5]HA[2](;AE[aa:bb]PL[B];B[])(;B[dd]C[x]))".encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 2)] = rng.choices(b"()[];:\\ABW19at\x83\0", k=rng.randint(0, 2))
        try:
            assert not load_game(save(bytes(data))).is_over()
        except playout.PlayoutError:
            refused += 1
    assert 50 < refused < 350


@pytest.mark.parametrize("handicap", [0, 3])
def test_what_is_written_reads_back_here_and_in_sgfmill(save, handicap):
    start, rng = Go(size=9, komi=-2.5, handicap=handicap), playout.Rng(handicap)
    state, moves = start.copy(), []
    while not state.is_over():
        moves.append(state.random_move(rng))
        state.play(moves[-1])
    data = as_sgf(start, moves, PB="a]b\\ 碁")
    assert summary(load_game(save(data))) == summary(state)
    game = sgf.Sgf_game.from_bytes(data)
    board, plays = sgf_moves.get_setup_and_moves(game)
    for colour, point in plays:
        if point:
            board.play(*point, colour)
    assert board.area_score() - game.get_komi() == state.margin()
    assert (game.get_player_name("b"), game.get_handicap()) == ("a]b\\ 碁", handicap or None)


@pytest.mark.parametrize("komi", [7.25, 3.75, -0.75, 350, 650, 0, 1e-5, 123456.5])
def test_a_komi_that_playout_wrote_is_in_points(save, komi):
    data = as_sgf(Go(size=9, komi=komi), [])
    assert load_game(save(data)).komi == sgf.Sgf_game.from_bytes(data).get_komi() == komi


@pytest.mark.parametrize(("root", "komi"), [("KM[3.75]PB[B: random]PW[A: random]", 3.75), ("KM[7.25]", 7.25)])
def test_komi_is_in_points_in_an_early_match_and_where_stones_make_no_sense(save, root, komi):
    assert load_game(save(f"(;SZ[9]{root})")).komi == komi


def test_analyze_shows_ownership(save):
    path = save("(;SZ[9]KM[7.5]AB[ea:ei][ac:dc][ag:dg][ca][ci][he]AW[fa:fi][gc:ic][gg:ig][ha][hi][be])")
    fields = json.loads(command("analyze", path, "--simulations", 50, "--json", "--seed", 0).stdout)
    assert fields["dead"] == ["B5", "H5"]
    assert fields["ownership"]["B5"] > 0.5 > -0.5 > fields["ownership"]["H5"]
    shown = command("analyze", path, "--simulations", 50, "--seed", 0).stdout
    assert " 5 . O . . X O . X .     5 X X X X X O O O O\n" in shown
    assert "dead  B5 H5" in shown


def test_analyze_and_play_go_on_from_a_record(save):
    path = save(GAME.format(name=""))
    run = command("analyze", f"{path}:move=1", "--moves", "e5", "--simulations", 200, "--json", "--seed", 0)
    offered = {stats["move"] for stats in json.loads(run.stdout)["moves"]}
    assert (len(offered), offered & {"C7", "E5", "G3"}) == (80, {"G3"})
    run = command("play", path, "--seat", 1, "--simulations", 50, "--seed", 0, stdin="c7\ne5\nquit\n")
    assert "'c7' is not a legal move" in run.stdout
    assert "The engine plays" in run.stdout


@pytest.mark.parametrize(
    ("rules", "by_territory"),
    [("Japanese", True), ("korean", True), ("koSIMPLEscoreTERRITORY", True), ("Chinese", False), ("", False)],
)
def test_opening_a_record_says_if_its_rules_count_otherwise(rules, by_territory, save, capsys):
    path = save(f"(;SZ[9]RU[{rules}];B[cc])")
    load_game(path)
    out, err = capsys.readouterr()
    assert (out, err.count("counts area")) == ("", by_territory)
    assert _whole_record(path)[0].caution == err.strip()
