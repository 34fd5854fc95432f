"""A message that its logger would drop is dropped while compiling."""

import functools
import logging

from playout.compiler.emit.builder import Value
from playout.compiler.emit.registry import INTRINSICS
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.kinds import Constant

_LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "warning": logging.WARNING, "error": logging.ERROR}


def _is_enabled(w: Writer, logger: Value, level: int) -> bool | None:
    """None if that is not known. A later search compiles anew if the answer has changed."""
    if type(logger.kind) is not Constant or not isinstance(logger.kind.value, logging.Logger):
        return None
    return bool(w.world.reads.answer(logger.kind.value.isEnabledFor, level))


def _log(level: int, w: Writer, logger: Value, /, *_: Value, **__: Value) -> Value | None:
    return w.constant(None) if _is_enabled(w, logger, level) is False else None


def _log_to_root(level: int, w: Writer, /, *_: Value, **__: Value) -> Value | None:
    return _log(level, w, w.constant(logging.root))


def _ask(w: Writer, logger: Value, level: Value) -> Value | None:
    is_known = type(level.kind) is Constant and level.kind.python is int
    answer = _is_enabled(w, logger, level.kind.value) if is_known else None
    return None if answer is None else w.constant(answer)


def _log_at(w: Writer, logger: Value, level: Value, /, *_: Value, **__: Value) -> Value | None:
    answer = _ask(w, logger, level)
    return w.constant(None) if answer and not answer.kind.value else None


def _find_logger(w: Writer, name: Value | None = None) -> Value | None:
    """A name always gives the same logger."""
    if name and (type(name.kind) is not Constant or name.kind.python is not str):
        return None
    return w.constant(logging.getLogger(name.kind.value if name else None))


INTRINSICS.update(
    {logging.Logger.isEnabledFor: _ask, logging.Logger.log: _log_at, logging.getLogger: _find_logger}
)
for _name, _level in _LEVELS.items():
    INTRINSICS[getattr(logging.Logger, _name)] = functools.partial(_log, _level)
    INTRINSICS[getattr(logging, _name)] = functools.partial(_log_to_root, _level)
