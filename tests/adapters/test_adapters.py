"""OpenSpiel, python-chess, and the command's names for adapted games."""

import json
import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chess
import chess.variant
import pyspiel
import pytest
from mcts.example.naughtsandcrosses import NaughtsAndCrossesState
from typer.testing import CliRunner

import playout
from playout.adapters import from_chess, from_openspiel
from playout.cli.app import app
from playout.cli.specs import load_game


def spiel(name, *actions):
    state = pyspiel.load_game(name).new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def sequences(game, depth):
    total = 0
    for move in [] if game.is_over() else game.moves():
        later = game.copy()
        later.play(move)
        total += 1 if depth == 1 else sequences(later, depth - 1)
    return total


def command(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


def test_adapters_load_on_first_use(python):
    code = """import sys, playout
assert "playout.adapters" not in sys.modules and not hasattr(playout, "adaptors")
assert len(playout.adapters.__all__) == 6
assert not {"pyspiel", "gymnasium", "pettingzoo", "chess"} & set(sys.modules)"""
    assert python("-c", code).stderr == ""


@pytest.mark.parametrize("name", playout.adapters.__all__)
@pytest.mark.parametrize("thing", ["text", NaughtsAndCrossesState])
def test_the_wrong_thing(name, thing):
    with pytest.raises(TypeError, match=r"expected|is no state"):
        getattr(playout.adapters, name)(thing)


@pytest.mark.parametrize(
    "name",
    "connect_four backgammon 2048 goofspiel markov_soccer leduc_poker blackjack gin_rummy cliff_walking "  # noqa: SIM905
    "stones_and_gems matrix_bos pig".split(),
)
def test_a_share_of_the_sweep(name, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    from benchmarks import sweep

    assert sweep.play(name, simulations=4, seconds=0.03)[0] == sweep.PLAYED


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("mfg_garnet", "mean-field"),
        ("liars_dice", "hidden information"),
        ("phantom_ttt", "hidden information"),
        ("goofspiel(imp_info=true)", "hidden information"),
        ("turn_based_simultaneous_game(game=matrix_rps())", "hidden information"),
        ("oh_hell", "gives away"),
        ("hearts", "contradict"),
    ],
)
def test_openspiel_refusals(name, reason, capfd):
    with pytest.raises(playout.PlayoutError, match=reason):
        from_openspiel(spiel(name))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["oh_hell(num_tricks_fixed=2)", "euchre"])
def test_resamplers_that_are_refused_do_leak(name):
    """When this fails, OpenSpiel has mended them."""
    state, luck = spiel(name), random.Random(0)
    while state.is_chance_node():
        state.apply_action(luck.choice(state.legal_actions()))
    seat = state.current_player()
    deals = [state.resample_from_infostate(seat, luck.random).history() for _ in range(30)]
    assert len({*map(tuple, deals)}) > 1 and len({tuple(sorted(deal)) for deal in deals}) == 1


def test_openspiel_proofs_and_plans():
    result = playout.search(from_openspiel(spiel("tic_tac_toe", 0, 1, 4)), simulations=5000, seed=0)
    assert result.proven == -1
    state = spiel("cliff_walking(height=3,width=3,horizon=8)")
    best = playout.search(from_openspiel(state), simulations=3000, seed=0).best
    for action in best.moves:
        state.apply_action(action)
    assert state.is_terminal() and state.returns() == [best.score] == [-4]


def test_openspiel_chance_and_joint_moves():
    game = from_openspiel(spiel("pig(winscore=10)", 0))
    assert playout.search(game, simulations=60, seed=0).policy == pytest.approx([1 / 6] * 6)
    for seat in (0, 1):
        result = playout.search(from_openspiel(spiel("matrix_rpsw")), simulations=3000, seed=0, player=seat)
        assert sum(result.policy) == pytest.approx(1)
        dilemma = from_openspiel(spiel("matrix_pd"))
        assert (
            dilemma.move_name(playout.search(dilemma, simulations=300, seed=0, player=seat).move) == "Defect"
        )
    assert dilemma.move_name((0, 1)) == "Cooperate, Defect"


@pytest.mark.parametrize(
    ("name", "deals"), [("kuhn_poker", [(1, 0), (1, 2)]), ("leduc_poker", [(2, 0), (2, 5)])]
)
def test_the_other_hand_makes_no_difference(name, deals):
    games = [from_openspiel(spiel(name, *deal)) for deal in deals]
    first, second = (playout.search(game, simulations=300, seed=3) for game in games)
    assert first.moves == second.moves and str(games[0]) == str(games[1])


def test_a_tree_holds_public_cards_and_no_secret_ones():
    def after(name, history, moves):
        game = from_openspiel(spiel(name, *history))
        game.resample(0, playout.Rng(0))
        for move in moves:
            game.play(move)
        return game

    assert after("leduc_poker", [2, 0], [1, 1]).player == playout.CHANCE
    passed_twice_and_drew = [54, 54, 53]
    assert after("gin_rummy", range(21), passed_twice_and_drew).player == playout.CHANCE
    game = after("gin_rummy", range(21), passed_twice_and_drew)
    game.play(game.chances()[0][0])
    game.play(game.moves()[0])
    game.play(53)
    assert game.player == 1


def test_a_sampled_game_keeps_its_own_generator():
    state = spiel("stones_and_gems")
    before = pickle.dumps(state.get_game())
    playout.search(from_openspiel(state), simulations=20, seed=0)
    assert pickle.dumps(state.get_game()) == before


def test_a_game_written_in_python_for_openspiel():
    import open_spiel.python.games.tic_tac_toe  # noqa: F401

    game = from_openspiel(spiel("python_tic_tac_toe", 0, 3, 1, 4))
    assert playout.search(game, simulations=100, seed=0).move == 2


def test_illegal_moves_raise():
    for game, move in [
        (from_openspiel(spiel("connect_four")), 99),
        (from_chess(chess.Board()), chess.Move(0, 63)),
    ]:
        with pytest.raises(ValueError, match="not a legal move"):
            game.play(move)


def test_chess_counts_and_mates():
    assert sequences(from_chess(chess.Board()), 3) == 8902
    for fen, mate in [("6k1/5ppp/8/8/8/8/8/R3K3 w", "Ra8#"), ("r3k3/8/8/8/8/8/5PPP/6K1 b", "Ra1#")]:
        board = chess.Board(fen)
        game = pickle.loads(pickle.dumps(from_chess(board)))
        result = playout.search(game, simulations=100, seed=0)
        assert (board.san(result.move), result.proven, board) == (mate, 1, chess.Board(fen))
        assert game.parse_move(mate[:-1]) == game.parse_move(result.move.uci()) == result.move
    assert "<svg" in game._repr_svg_()


def test_chess_remembers_repetitions_through_copies():
    board = chess.Board()
    for name in ["e4", "e5", *["Nf3", "Nf6", "Ng1", "Ng8"] * 4][:-1]:
        board.push_san(name)
    game = from_chess(board).copy()
    assert not game.is_over()
    game.play(game.parse_move("Ng8"))
    assert game.is_over() and game.score(0) == 0 and len(board.move_stack) == 17


@pytest.mark.parametrize("kind", [chess.Board, chess.variant.AntichessBoard, chess.variant.CrazyhouseBoard])
def test_chess_variants_pass_the_check(kind):
    assert playout.check(from_chess(kind()), games=1, horizon=60).widest >= 20


@pytest.mark.parametrize(
    "name", ["openspiel:pig:winscore=10", "openspiel:kuhn_poker", "pettingzoo:tictactoe"]
)
def test_matches(name):
    with ThreadPoolExecutor(1) as executor:
        result = playout.match(
            load_game(name), {"simulations": 10}, "random", games=2, seed=0, executor=executor
        )
    assert [game.forfeit for game in result.games] == [None, None]


@pytest.mark.parametrize(
    ("spec", "moves"),
    [
        ("openspiel:go:board_size=3,komi=2", 10),
        ("openspiel:go(board_size=3,komi=2.5)", 10),
        ("openspiel:misere:game=nim(pile_sizes=1;2)", 3),
        ("gym:FrozenLake-v1:is_slippery=false,map_name=8x8", 4),
        ("gym:CartPole-v1,seed=3", 2),
        ("pettingzoo:classic/connect_four-v3", 7),
        ("chess:7k/8/8/8/8/8/P7/K7 w - - 0 1", 4),
        ("chess:fen=7k/8/8/8/8/8/P7/K7_b", 3),
    ],
)
def test_the_command_analyses(spec, moves):
    run = command("analyze", spec, "--simulations", 2, "--json", "--seed", 0)
    assert (run.exit_code, len(json.loads(run.stdout)["moves"])) == (0, moves)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("openspiel", "say which of OpenSpiel's games"),
        ("openspiel:bakgammon", "Did you mean backgammon?"),
        ("openspiel:go:size=9", "Its options are: board_size"),
        ("openspiel:go:board_size=big", "takes a value like 19"),
        ("openspiel:go(board_size=9", "brackets"),
        ("openspiel:go(size=9)", "cannot be set up"),
        ("openspiel:liars_dice", "hidden information"),
        ("gym:Frozenlake", "Did you mean FrozenLake-v1?"),
        ("gym:FrozenLake-v1:slippery=false", "unexpected keyword argument 'slippery'"),
        ("gym:FrozenLake-v1:map_name=3x3", "3x3"),
        ("gym:CartPole-v1:stochastic=maybe", "True or False"),
        ("pettingzoo:tictac", "Did you mean tictactoe_v3?"),
        ("chess:8/8", "FEN"),
        ("chess:8/8/8/8/8/8/8/K7 w", "missing king"),
        ("chess:depth=3", "unknown option 'depth'"),
        ("chesss", "Did you mean chess?"),
    ],
)
def test_usage_errors(spec, message):
    run = command("analyze", spec, "--simulations", 1)
    assert run.exit_code == 2 and message in run.stderr


@pytest.mark.parametrize(
    ("spec", "module", "package"),
    [("openspiel:go", "pyspiel", "open_spiel"), ("gym:Taxi", "gymnasium", "gymnasium"), ("chess",) * 3],
)
def test_a_missing_library(spec, module, package, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    run = command("analyze", spec, "--simulations", 1)
    assert run.exit_code == 1 and f"pip install {package}" in run.stderr


@pytest.mark.parametrize(
    "spec",
    [
        "openspiel:pig:winscore=10",
        "openspiel:matrix_rps",
        "gym:FrozenLake-v1",
        "gym:Pendulum-v1:max_episode_steps=5",
        "pettingzoo:tictactoe",
        "chess:7k/8/8/8/8/8/P7/K7 w - - 140 90",
    ],
)
def test_trees_are_threaded_saved_drawn_and_advanced(spec, tmp_path):
    tree = playout.Tree(load_game(spec), seed=0, threads=2)
    move = tree.search(simulations=20).move
    tree.save(tmp_path / "tree")
    loaded = playout.Tree.load(tmp_path / "tree", load_game(spec))
    assert loaded.state == tree.state
    assert loaded.to_text() == tree.to_text()
    loaded.to_html(tmp_path / "page.html")
    loaded.advance((move, 0) if loaded.state.player == playout.SIMULTANEOUS else move)
    assert loaded.state != tree.state


def test_the_list_of_games_has_the_forms():
    assert "gym:FrozenLake-v1:is_slippery=false" in command("games").stdout
