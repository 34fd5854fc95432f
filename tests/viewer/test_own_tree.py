"""`Tree.view` and `--tree`, without a browser: the terms, the recommendation and the phases."""

import json
import math
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from awkward_games import Diamond, Roundabout, Warehouse
from guided_games import NETWORK_WEIGHTS, WEIGHTS, Walk, network, searched
from nim import Nim
from problems import Darts, Guessing, Orchard, Race, Signs
from test_server import receive, socket_to
from toys import after

import playout
from playout import PUCT, RAVE, UCT, Gumbel
from playout.games import KuhnPoker, Pig, TicTacToe
from playout.viewer.messages import BadMessageError
from playout.viewer.own_tree import SharedTree, TreeTab

NEVER = threading.Event()
GAMES = Path(__file__).with_name("guided_games.py")


class Peeking(Guessing):
    def observation_for(self, player):
        return self.cards[player] % 2


def opened(tree):
    return TreeTab(SharedTree(tree))


def root_of(tab):
    return tab.describe()["panes"][0]["detail"]


def shares(weights):
    return {name: weight / sum(weights.values()) for name, weight in weights.items()}


def factor(name):
    return math.sqrt(0.01 + 0.99 * shares(WEIGHTS)[name] * len(WEIGHTS))


def uct(row, c, parent):
    return row["mean"] + c * factor(row["name"]) * math.sqrt(math.log(parent) / row["visits"])


def rave(row, c, parent):
    m, n = row["terms"]["laterVisits"], row["visits"]
    return uct(row, c, parent) + m / (m + n + m * n / 50) * (row["terms"]["laterMean"] - row["mean"])


def puct(row, c, parent, weights=WEIGHTS):
    return row["mean"] + c * shares(weights)[row["name"]] * math.sqrt(parent) / (1 + row["visits"])


@pytest.mark.parametrize(
    ("options", "c", "formula"),
    [
        ({}, 1.4, uct),
        ({"selection": UCT(c=3)}, 3, uct),
        ({"selection": RAVE(c=1, equivalence=50)}, 1, rave),
        ({"selection": PUCT()}, 1.6, puct),
        ({"evaluator": network, "batch": 1}, 1.6, lambda *given: puct(*given, NETWORK_WEIGHTS)),
    ],
    ids=["default", "uct", "rave", "puct", "evaluator"],
)
def test_the_scores_follow_the_formula_and_foretell_the_next_simulation(options, c, formula):
    tab = opened(searched(Walk(), 300, **options)[0])
    for simulations in range(300, 320):
        root = root_of(tab)
        parent = root["children"][0]["terms"]["parentVisits"]
        assert parent == root["visits"] == simulations
        scores = {row["name"]: formula(row, c, parent) for row in root["children"]}
        assert {row["name"]: row["terms"]["score"] for row in root["children"]} == pytest.approx(scores)
        tab.step_simulation()
        visits = {row["name"]: row["visits"] for row in root_of(tab)["children"]}
        (taken,) = (row["name"] for row in root["children"] if visits[row["name"]] > row["visits"])
        assert scores[taken] == pytest.approx(max(scores.values()))


def test_a_move_that_the_evaluator_rules_out_is_listed_with_its_prior():
    (row,) = root_of(opened(searched(Walk(), 30, evaluator=network, batch=1)[0]))["untried"]
    assert (row["name"], row["visits"], row["terms"]["prior"]) == ("stay", 0, pytest.approx(0.001))


def test_gumbels_choice_and_policy_follow_from_what_is_shown():
    tree, result = searched(Walk(), 60, evaluator=network, selection=Gumbel())
    tab = opened(tree)
    rows = root_of(tab)["children"]
    means, most = [row["mean"] for row in rows], max(row["visits"] for row in rows)
    sigmas = [(50 + most) / 10 * (mean - min(means)) / (max(means) - min(means)) for mean in means]
    assert [row["terms"]["sigma"] for row in rows] == pytest.approx(sigmas, abs=1e-9)
    weights = {
        row["name"]: NETWORK_WEIGHTS[row["name"]] * math.exp(sigma)
        for row, sigma in zip(rows, sigmas, strict=True)
    }
    assert {row["name"]: row["terms"]["policy"] for row in rows} == pytest.approx(shares(weights))
    last_round = [row for row in rows if row["visits"] == most]
    winner = max(last_round, key=lambda row: row["terms"]["draw"] + math.log(weights[row["name"]]))
    assert winner["name"] == rows[0]["name"] == result.move
    with pytest.raises(BadMessageError, match="60 more simulations"):
        tab.step_simulation()
    tab.run()
    tab.work(60, NEVER)
    assert (tab.running, tree.root.visits) == (False, 120)


def test_gumbel_shows_no_sigma_once_the_policy_has_lost_the_worst_move():
    rows = root_of(opened(searched(Walk(), 20_000, evaluator=network, selection=Gumbel())[0]))["children"]
    assert min(row["terms"]["policy"] for row in rows) == 0
    assert all(row["terms"].keys() == {"prior", "draw", "policy"} for row in rows)


@pytest.mark.parametrize(
    ("state", "simulations", "options", "reason"),
    [
        (Walk(), 200, {}, "most visits"),
        (Walk(), 12, {"final": "mean"}, "best mean"),
        (Nim(6), 2000, {}, "proven that no move is better"),
        (Warehouse(0), 40, {}, "best solution"),
        (Signs(), 200, {}, "mix"),
    ],
)
def test_the_recommendation_is_the_searchs_own(state, simulations, options, reason):
    tree, result = searched(state, simulations, **options)
    frame = opened(tree).describe()
    name = state.move_name(result.move)
    assert frame["own"]["choice"]["name"] == frame["panes"][0]["detail"]["children"][0]["name"] == name
    assert reason in frame["own"]["choice"]["reason"]


KINDS = {
    "proofs": (after(TicTacToe(), 4, 0), {}),
    "rave": (Walk(), {"selection": RAVE()}),
    "noise": (Walk(), {"selection": PUCT(noise=0.25), "threads": 2}),
    "shared": (Diamond(), {}),
    "cycle": (Roundabout(), {"solve": False}),
    "chance": (Pig(goal=12), {}),
    "stochastic": (Race(8), {"selection": PUCT()}),
    "hidden": (after(KuhnPoker(), 1, 2), {}),
    "observed": (Peeking(), {}),
    "joint": (Signs(3), {}),
    "sampled": (Darts(), {}),
    "horizon": (Orchard(), {"horizon": 6, "discount": 0.9}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_phases_of_any_search_show_the_numbers_that_it_chose_by(kind):
    state, options = KINDS[kind]
    tab = opened(searched(state, 20, **options)[0])

    def numbers():
        pane = tab.describe()["panes"][0]
        return {
            node["id"]: (node["visits"], node["mean"], node["proven"])
            for node in pane["nodes"]
            if node["depth"] < 2
        }

    for _ in range(40):
        before = numbers()
        tab.step_phase()
        if tab.describe()["notice"]:
            break
        assert numbers() == before
        for _ in range(3):
            tab.step_phase()
        frame = json.loads(json.dumps(tab.describe(), allow_nan=False))
        for step in frame["panes"][0]["simulation"]["steps"]:
            assert not step["isOutscored"] or step["way"] == "sample"
            if step["byScore"]:
                open_rows = [row for row in step["rivals"] if row["proven"] is None and not row["cut"]]
                scores = {row["id"]: row["terms"]["score"] for row in open_rows}
                assert scores[step["id"]] == pytest.approx(max(scores.values(), default=0))


def simulations_of(tree, count):
    tab = opened(tree)
    tab.set_budget(20)
    for _ in range(count):
        tab.step_simulation()
        yield tab.describe()["panes"][0]["simulation"]


def test_a_path_that_ends_at_a_proof_or_in_a_cycle_says_so():
    start = after(TicTacToe(), 4, 0, 8)
    proofs = [one for one in simulations_of(searched(start, 60)[0], 100) if one["ending"] == "proven"]
    assert proofs
    for simulation in proofs:
        state = after(start.copy(), *(int(step["name"]) for step in simulation["steps"]))
        exact = playout.search(state, simulations=10_000, seed=1).proven
        assert (simulation["scores"][state.player], simulation["playoutLength"]) == (exact, 0)
    walks = [*simulations_of(playout.Tree(Roundabout(), seed=1, solve=False), 60)]
    cycles = [[step["name"] for step in one["steps"]] for one in walks if one["isCycle"]]
    assert cycles
    assert all(names == ["on"] * 3 for names in cycles)


def test_a_revisit_is_not_shown_as_the_highest_score():
    tree, _ = searched(Warehouse(0), 2000, solve=False, optimize=False)
    steps = [step for one in simulations_of(tree, 150) for step in one["steps"] if step["isOutscored"]]
    assert steps
    for step in steps:
        visits = {row["id"]: row["visits"] for row in step["rivals"]}
        assert (step["byScore"], visits[step["id"]]) == (False, min(visits.values()))


def test_a_tree_that_is_new_proven_or_finished_says_so():
    tree = playout.Tree(Nim(2), seed=1)
    tab = opened(tree)
    assert tab.describe()["own"]["choice"] is None
    tab.run()
    while tab.running:
        tab.work(60, NEVER)
    assert "The root is proven" in tab.describe()["notice"]
    tree.advance(2)
    (tab := opened(tree)).step_phase()
    assert "The game is over" in tab.describe()["notice"]


def test_looking_changes_nothing():
    (viewed, _), (twin, _) = (searched(Walk(), 200, selection=RAVE()) for _ in range(2))
    tab = opened(viewed)
    for node in tab.describe()["panes"][0]["nodes"][:20]:
        tab.inspect(0, node["id"])
        tab.describe()
    assert viewed.search(simulations=200) == twin.search(simulations=200)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_view_returns_at_ctrl_c_with_what_the_page_has_added():
    program = (
        "import guided_games\n"
        "tree, _ = guided_games.searched(guided_games.Walk(), 50)\n"
        "tree.view(port=0, browser=False)\n"
        "print(tree.root.visits, tree.search(simulations=10).simulations)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], cwd=GAMES.parent, **pipes) as process:
        try:
            with socket_to(process.stdout.readline().split()[3]) as socket:
                socket.send('{"type": "restart"}')
                assert (
                    receive(socket, lambda reply: reply["type"] == "error")["title"]
                    == "This view has no restart."
                )
                socket.send('{"type": "set_speed", "speed": 7}')
                socket.send('{"type": "run"}')
                receive(socket, lambda frame: frame["panes"][0]["simulations"] > 100)
                process.send_signal(signal.SIGINT)
                output, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    visits, added = map(int, output.split())
    assert (visits > 100, added, errors) == (True, 10, "")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--tree", "SAVED"], "name it with --evaluator"),
        (["--tree", "SAVED", "--evaluator", f"{GAMES}:network", "--moves", "north"], "options and --moves"),
        (["--tree", "SAVED", "--c", "1"], "--c does not go with --tree"),
        (["--evaluator", "missing.model"], "there is no model 'missing.model'"),
        (["--tree", str(GAMES)], "is not a saved Playout tree"),
        (["--tree", "missing.tree"], "missing.tree: No such file"),
    ],
)
def test_the_command_says_what_a_saved_tree_lacks(tmp_path, arguments, words):
    searched(Walk(), 20, evaluator=network)[0].save(saved := tmp_path / "walk.tree")
    arguments = [str(saved) if one == "SAVED" else one for one in arguments]
    command = [
        sys.executable,
        "-m",
        "playout",
        "view",
        f"{GAMES}:Walk",
        "--no-browser",
        "--port",
        "0",
        *arguments,
    ]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (bool(ended.returncode), ended.stderr.count("Error")) == (True, 1)
    assert words in ended.stderr
