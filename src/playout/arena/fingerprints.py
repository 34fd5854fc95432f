"""What a record keeps of its players beside their names, so that it never resumes with other ones."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from typing import Any

from playout.arena.players import Function, SearchPlayer
from playout.arena.seats import Player
from playout.contract.fingerprints.callables import (
    callable_fingerprint,
    evaluator_fingerprint,
    other_evaluator,
)
from playout.contract.fingerprints.rules import edit_between, fingerprint
from playout.contract.game import Game
from playout.contract.values import position_digest

# The kinds of file in an engine's command that count. Any other may be its log, which changes.
_ENGINE_FILES = (".py", ".sh", ".jar", ".js", ".cfg", ".conf", ".gz", ".bin", ".onnx", ".pb", ".pt", ".pth")


def player_fingerprints(players: Sequence[Player], start: Game) -> dict[str, Any]:
    """A fingerprint of each function, evaluator, game and engine, by its name in error messages."""
    found = {}
    labels = [f"player {_letters(at)}" for at in range(len(players))] if len(players) > 1 else ["the player"]
    for label, player in zip(labels, players, strict=True):
        if isinstance(player, Function):
            found[label] = callable_fingerprint(player.function)
        elif isinstance(player, SearchPlayer):
            if callable(evaluator := player.options.get("evaluator")):
                own = start if player.game is None else player.game
                found[f"the evaluator of {label}"] = evaluator_fingerprint(evaluator, own)
            if player.game is not None:
                found[f"the game of {label}"] = rules = fingerprint(player.game)
                rules["constants"]["its position"] = position_digest(player.game)
        elif command := getattr(player, "command", None):
            found[label] = {"python": None, "code": {}, "constants": _engine_digests(command)}
    return found


def _letters(place: int) -> str:
    """A to Z, and then AA."""
    return (_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def other_player(earlier: Any, present: dict[str, Any]) -> str | None:
    """What has changed, in words. None if nothing has, or the file does not say."""
    if not isinstance(earlier, dict):
        return None
    for label, now in present.items():
        compare = other_evaluator if "answers" in now else edit_between
        if edit := compare(earlier.get(label), now):
            return f"another version of {label}: {edit}"
    return None


def _engine_digests(command: Sequence[str]) -> dict[str, str]:
    program, *arguments = command
    paths = {program: shutil.which(os.path.expanduser(program))}
    paths |= {word: word.rpartition("=")[2] for word in arguments if word.endswith(_ENGINE_FILES)}
    found = {}
    for word, path in paths.items():
        if path and os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                found[word] = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return found
