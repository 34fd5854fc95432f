"""Files that earlier releases wrote. They are never written again."""

import json
import shutil
from pathlib import Path

import pytest
import stored_games

import playout

FILES = Path(__file__).parents[1] / "data" / "4b37004"
OUTLINES = json.loads((FILES / "outlines.json").read_text())


@pytest.mark.parametrize("game", stored_games.TREES)
def test_a_tree_of_format_2_opens_whole_and_goes_on(game, tmp_path):
    tree = playout.Tree.load(FILES / f"{game.__name__}.tree", game())
    assert stored_games.outline(tree.root) == OUTLINES[game.__name__]
    before = tree.root.visits
    searched = tree.search(simulations=20).simulations
    tree.save(tmp_path / "again")
    assert playout.Tree.load(tmp_path / "again", game()).root.visits == before + searched


def test_a_model_of_format_1_plays():
    game, model = stored_games.QuickDeclaredInInit(), playout.Model.load(FILES / "QuickDeclaredInInit.model")
    assert playout.search(game, evaluator=model, simulations=50, seed=0).move in game.moves()


def test_a_study_of_format_1_is_resumed(tmp_path):
    record = Path(shutil.copy(FILES / "study.jsonl", tmp_path))
    playout.study(stored_games.Bidding(), games=6, simulations=20, seed=0, workers=1, record=record)
    lines, earlier = record.read_text().splitlines(), (FILES / "study.jsonl").read_text().splitlines()
    assert lines[: len(earlier)] == earlier and len(lines) > len(earlier)
