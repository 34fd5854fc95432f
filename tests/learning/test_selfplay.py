"""Self-play and its shards."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from test_evaluator import Shifty, Valued

import playout
from playout.contract.fingerprints.definitions import Definitions
from playout.games import TicTacToe

EVALUATOR = """
import time
import numpy as np

def even(features):
    return np.ones((len(features), 9)), np.zeros(len(features))

def slow(features):
    time.sleep(0.002)
    return even(features)
"""


def even(features):
    return np.ones((len(features), 9)), np.zeros(len(features))


def read(paths):
    shards = [dict(np.load(path)) for path in paths]
    names = ("features", "policy", "outcome", "player", "game")
    return {name: np.concatenate([shard[name] for shard in shards]) for name in names}


def assert_same(one, other):
    assert one.keys() == other.keys()
    assert all(np.array_equal(one[name], other[name]) for name in one)


def run(folder, evaluator=even, **options):
    return playout.selfplay(
        TicTacToe(),
        evaluator,
        folder,
        **{"games": 12, "simulations": 20, "seed": 1, "parallel": 4, "workers": 1} | options,
    )


@pytest.mark.parametrize("selection", [None, playout.PUCT(noise=0.25)])
def test_a_shard_holds_real_games(tmp_path, selection):
    sizes = []

    def counted(features):
        sizes.append(len(features))
        return even(features)

    data = read(run(tmp_path, counted, games=30, parallel=30, selection=selection))
    assert max(sizes) == 30
    assert data["policy"].sum(axis=1) == pytest.approx(1)
    lines = set()
    for number in range(30):
        rows, state = np.flatnonzero(data["game"] == number), TicTacToe()
        for row, following in zip(rows, [*rows[1:], None], strict=True):
            assert np.array_equal(data["features"][row], state.features())
            assert data["player"][row] == state.player
            assert set(np.flatnonzero(data["policy"][row])) <= set(state.moves())
            if following:
                state.play(int(np.argmax(data["features"][following, 1] - data["features"][row, 0])))
        ends = [end for move in state.moves() if ((end := state.copy()).play(move) or end.is_over())]
        assert [*data["outcome"][rows[0]]] in [[end.score(0), end.score(1)] for end in ends]
        lines.add(data["features"][rows].tobytes())
    assert len(lines) > 20


def test_the_games_depend_on_neither_workers_nor_shards(tmp_path):
    alone = read(run(tmp_path / "alone"))
    assert_same(alone, read(run(tmp_path / "processes", workers=2)))
    with ThreadPoolExecutor(3) as executor:
        assert_same(alone, read(run(tmp_path / "threads", workers=None, executor=executor, parallel=5)))
    assert not np.array_equal(alone["features"], read(run(tmp_path / "other", seed=2))["features"])


def test_a_run_fills_its_gaps_and_goes_further(tmp_path):
    whole = read(run(tmp_path / "whole"))
    first, second = run(tmp_path / "parts", games=6)
    first.unlink()
    stamp, done = second.stat().st_mtime_ns, []
    assert_same(whole, read(run(tmp_path / "parts", seed=None, progress=done.append)))
    assert (second.stat().st_mtime_ns, done) == (stamp, [6, 8, 12])


def test_a_killed_command_resumes(tmp_path, write, python):
    command = ["-m", "playout", "selfplay", "tictactoe", "--evaluator", f"{write('net.py', EVALUATOR)}:slow"]
    command += [
        *[
            "--games",
            "12",
            "--simulations",
            "20",
            "--parallel",
            "2",
            "--seed",
            "1",
            "--workers",
            "1",
            "--out",
        ],
        str(tmp_path / "out"),
    ]
    with subprocess.Popen([sys.executable, *command]) as process:
        while process.poll() is None and not [*tmp_path.glob("out/*.npz")]:
            time.sleep(0.01)
        process.kill()
    assert process.returncode != 0
    assert 0 < len([*tmp_path.glob("out/*.npz")]) < 6
    resumed = python(*command, "--json")
    assert_same(read(json.loads(resumed.stdout)["shards"]), read(run(tmp_path / "whole")))


def test_what_an_evaluator_prints_stays_out_of_the_json(write, python):
    chatty = "print('loading')\ndef chatty(features):\n    print('asked')\n    return even(features)\n"
    flags = ["--evaluator", f"{write('net.py', EVALUATOR + chatty)}:chatty", "--out", "out", "--json"]
    budget = ["--games", "2", "--simulations", "4", "--seed", "0"]
    done = python("-m", "playout", "selfplay", "tictactoe", *flags, *budget)
    assert json.loads(done.stdout)["games"] == 2
    assert {"loading", "asked"} <= {*done.stderr.split()}


def test_shards_that_do_not_belong_are_refused_and_kept(tmp_path):
    path = run(tmp_path)[0]
    with pytest.raises(ValueError, match="simulations 20, not 30"):
        run(tmp_path, simulations=30)
    whole = path.read_bytes()
    for damaged in (b"", whole[:-40], whole[:400] + bytes(8) + whole[408:], b"text"):
        path.write_bytes(damaged)
        with pytest.raises(playout.PlayoutError, match=f"{path.name} is damaged"):
            run(tmp_path)
        assert path.read_bytes() == damaged
    np.savez(path, version=2, settings="{}")
    with pytest.raises(playout.PlayoutError, match="newer"):
        run(tmp_path)


def test_a_shard_of_format_1_still_resumes(tmp_path):
    kept = Path(__file__).parents[1] / "data" / "shard-1.npz"
    (tmp_path / "games-0000000-0000003.npz").write_bytes(kept.read_bytes())
    data = read(run(tmp_path, games=6))
    assert [*np.unique(data["game"])] == [*range(6)]
    assert np.array_equal(data["features"][0], TicTacToe().features())


def test_chance_and_plain_games(either, tmp_path):
    def halves(features):
        return np.ones((len(features), 3)), np.full((len(features), 2), 0.5)

    game = either(Valued)(1, 2)
    data = read(playout.selfplay(game, halves, tmp_path, games=20, simulations=10, seed=0))
    assert [game.movers[int(at)] for at in data["features"]] == [*data["player"]]
    assert data["outcome"].sum(axis=1) == pytest.approx(1)
    assert len(np.unique(data["outcome"])) > 10


def test_faults_come_through_and_leave_no_shard(either, tmp_path):
    with pytest.raises(playout.GameError, match="shape"):
        playout.selfplay(
            either(Shifty)(),
            lambda rows: (np.ones((len(rows), 40)), np.zeros(len(rows))),
            tmp_path,
            games=2,
            simulations=4,
            seed=0,
        )
    with pytest.raises(playout.PlayoutError, match="evaluator"):
        run(tmp_path, lambda features: None, workers=2)
    assert not [*tmp_path.iterdir()]


def test_the_commands_take_an_evaluator(write, python):
    net = f"{write('net.py', EVALUATOR)}:even"
    flags = ["--evaluator", net, "--selection", "gumbel", "--seed", "0", "--json"]
    analysis = json.loads(
        python("-m", "playout", "analyze", "tictactoe", *flags, "--simulations", "9").stdout
    )
    assert [stats["mean"] for stats in analysis["moves"]] == [0] * 9
    assert "needs --simulations" in python("-m", "playout", "analyze", "tictactoe", *flags).stderr
    players = f"simulations=500,evaluator={net},noise=0.1", "random"
    played = python("-m", "playout", "match", "tictactoe", *players, "--games", "4", "--seed", "0", "--json")
    settings = {"simulations": 500, "evaluator": even, "selection": playout.PUCT(noise=0.1)}
    with ThreadPoolExecutor(1) as executor:
        direct = playout.match(TicTacToe(), settings, "random", games=4, seed=0, executor=executor)
    games = json.loads(played.stdout)["games"]
    assert [game["moves"] for game in games] == [[*game.moves] for game in direct.games]
    assert [game["forfeit"] for game in games] == [None] * 4


def by_contents(features):
    sums = features.reshape(len(features), -1).astype(np.int64) @ np.arange(features[0].size)
    return (sums[:, None] * np.arange(1, 10)) % 7 + 1, sums % 11 / 10 - 0.5


@pytest.mark.parametrize("parallel", [7, 520])
def test_the_games_are_the_same_on_any_number_of_threads(tmp_path, parallel):
    options = {"games": 2 * parallel + 3, "simulations": 6, "parallel": parallel}
    one, *more = (read(run(tmp_path / str(n), by_contents, threads=n, **options)) for n in (1, 2, 16))
    for other in more:
        assert_same(one, other)
    few = read(run(tmp_path / "few", by_contents, **options | {"games": 5, "parallel": 1}))
    assert_same(few, {name: rows[one["game"] < 5] for name, rows in one.items()})


def test_finished_games_are_replaced_and_batches_keep_their_shape(tmp_path):
    batches = []

    def watched(features):
        batches.append(features)
        return by_contents(features)

    run(tmp_path, watched, games=200, parallel=10, threads=1, solve=False)
    batches = [batch for batch in batches if len(batch) > 1]  # single positions are for its fingerprint
    assert {batch.shape for batch in batches} == {(10, 2, 3, 3)}
    distinct = [len({row.tobytes() for row in batch}) for batch in batches]
    assert np.mean(distinct) > 8
    # Spare rows hold real positions, which the mover never leads in stones.
    assert all(0 <= row[1].sum() - row[0].sum() <= 1 for batch in batches for row in batch)


def test_an_evaluator_may_hold_an_object_whose_class_has_no_module_name():
    class Proxy:
        __module__ = property(lambda self: "elsewhere")

    proxy = Proxy()

    def evaluator(features):
        return proxy and even(features)

    assert any(name.endswith(".evaluator") for name in Definitions(evaluator, ("__call__",)).code())


def test_finished_shards_are_kept_when_the_evaluator_fails(tmp_path):
    def failing(features):
        if len([*tmp_path.glob("*.npz")]) >= 2:
            raise OSError("the server is gone")
        return even(features)

    with pytest.raises(OSError, match="the server is gone"):
        run(tmp_path, failing, games=400, threads=2)
    kept = read(sorted(tmp_path.glob("*.npz")))
    assert_same(kept, read(run(tmp_path / "whole", games=len({*kept["game"]}))))
