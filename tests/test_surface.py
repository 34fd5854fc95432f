"""The public names and their parameters. Programs rely on them, so none may be taken away."""

import dataclasses
import inspect
import re
from pathlib import Path
from typing import get_args

import playout
from playout import adapters, games
from playout.api.options import Options, Selection
from playout.cli.app import app
from playout.games import go

SURFACE = Path(__file__).parent / "data" / "surface.txt"
DOCS = Path(__file__).parent.parent / "docs"


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return [f"{'*' * (one.kind == one.KEYWORD_ONLY)}{one.name}" for one in found if one.name[0] != "_"]


def without_idle_places(lines):
    """`**options` is not passed by position, so keywords may be added before it."""
    return sorted(re.sub(r"\(\d+options\)", "(options)", line) for line in lines)


def surface():
    import typer

    for module in (playout, games, go, adapters):
        for name in module.__all__:
            value, full = getattr(module, name), f"{module.__name__}.{name}"
            yield full
            made_by_users = not dataclasses.is_dataclass(value) or value in get_args(Selection)
            if inspect.isfunction(value) or (
                inspect.isclass(value) and made_by_users and "__init__" in vars(value) and name != "Node"
            ):
                yield from (
                    f"{full}({place if one[0] != '*' else ''}{one})"
                    for place, one in enumerate(parameters(value))
                )
            if inspect.isclass(value) and module is playout:
                members = {*vars(value), *getattr(value, "__annotations__", ())}
                yield from (f"{full}.{member}" for member in members if member[0] != "_")
    yield from (f"option {name}" for name in Options._fields)
    for name, command in typer.main.get_command(app).commands.items():
        yield from (
            f"playout {name} {flag}" for one in command.params for flag in (*one.opts, *one.secondary_opts)
        )


def test_the_public_surface_is_as_recorded():
    assert without_idle_places(surface()) == without_idle_places(SURFACE.read_text().splitlines())


def test_every_public_name_and_option_is_in_the_manual():
    manual = "".join(page.read_text() for page in DOCS.glob("*.md"))
    names = [name for module in (playout, games, go, adapters) for name in module.__all__]
    assert [name for name in [*names, *Options._fields] if name not in manual] == []
