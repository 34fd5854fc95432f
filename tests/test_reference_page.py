"""The manual's reference covers every public name, and explains every argument, option and member."""

import ast
import inspect
import re
from pathlib import Path

import pytest

import playout
from playout import adapters, games
from playout.api.options import Options
from playout.contract.declarations import HOOKS
from playout.games import go

ROOT = Path(__file__).parent.parent
PUBLIC = {name: module for module in (playout, games, go, adapters) for name in module.__all__}
# Each `::: playout.name` stands for a docstring, and a note may follow it.
ENTRY = re.compile(r"^::: [\w.]+\.(\w+)\n(.*?)(?=^:::|^## |\Z)", re.MULTILINE | re.DOTALL)
NOTES = dict(ENTRY.findall((ROOT / "docs" / "reference.md").read_text(encoding="utf-8")))
MADE_BY_PLAYOUT = (playout.Node, playout.Study)  # the fields of a study have a table in its own page


def unexplained(names, text):
    return [name for name in names if not re.search(rf"`{name}\b|\b{name}=|^ +{name}: ", text, re.MULTILINE)]


def arguments(function):
    found = inspect.signature(function).parameters.values()
    return [
        one.name for one in found if one.kind != one.VAR_KEYWORD and not re.match("_|self$|args$", one.name)
    ]


def test_the_reference_has_every_public_name():
    assert sorted(NOTES) == sorted(PUBLIC)


@pytest.mark.parametrize("name", sorted(PUBLIC.keys() - {"CHANCE", "SIMULTANEOUS"}))
def test_every_argument_and_member_is_explained(name):
    value = getattr(PUBLIC[name], name)
    assert value.__doc__
    if inspect.isfunction(value) or ("__init__" in vars(value) and value not in MADE_BY_PLAYOUT):
        assert unexplained(arguments(value), value.__doc__ + NOTES[name]) == []
    if inspect.isclass(value) and PUBLIC[name] is playout:
        methods = inspect.getmembers(value, lambda one: inspect.isroutine(one) or isinstance(one, property))
        assert [member for member, one in methods if member[0] != "_" and not one.__doc__] == []


def test_search_and_tree_explain_every_option_in_the_same_words():
    of_search, of_tree = (
        inspect.getdoc(one).partition("Keyword Args:")[2] for one in (playout.search, playout.Tree)
    )
    explained = re.findall(r"^    (\w+): ", of_tree, re.MULTILINE)
    assert explained == [*Options._fields]
    assert of_search == of_tree


def test_a_games_optional_methods_are_documented_but_absent():
    nodes = ast.walk(ast.parse(inspect.getsource(playout.Game)))
    documented = {
        node.name for node in nodes if isinstance(node, ast.FunctionDef) and ast.get_docstring(node)
    }
    optional = {*HOOKS, "picture", "detailed_picture"}
    assert optional <= documented
    flags = {"score_range", "zero_sum", "selection", "stochastic", "running_score", "costly"}
    assert [name for name in optional | flags if hasattr(playout.Game, name)] == []


def test_the_map_has_every_file_of_the_engine_and_no_other():
    engine = ROOT / "src" / "playout" / "engine"
    files = {path.relative_to(engine).as_posix() for path in engine.glob("*/[!_]*.py")}
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `(\w+/\w+\.py)` \|", page, re.MULTILINE)) == files
