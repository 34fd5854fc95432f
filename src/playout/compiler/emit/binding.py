"""Which argument of a call goes to which parameter."""

import inspect
import operator
import types
from collections.abc import Sequence

from playout.compiler.emit.builder import Value
from playout.compiler.emit.frames import FrameWriter, Registers
from playout.compiler.emit.operations import MORE_KEYWORDS, Rest
from playout.compiler.runtime import syntax
from playout.compiler.runtime.primitives import Keywords


def parameters_of(code: types.CodeType) -> tuple[str, ...]:
    """The variables that the function has captured count too, and come last."""
    stars = bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + stars] + code.co_freevars


def bind(
    w: FrameWriter,
    code: types.CodeType,
    arguments: list[Value],
    keywords: dict[str, Value],
    defaults: list[Value],
    keyword_defaults: dict[str, Value],
) -> Registers:
    """The value of each parameter. A call that Python would refuse fails here."""
    count, names, rest = code.co_argcount, code.co_varnames, None  # `count` may be given by position
    if arguments and type(arguments[-1]) is Rest:
        *arguments, last = arguments
        rest = Value(last.kind, *last.parts)  # no longer to be spread
        extra, arguments = w.group(tuple, arguments[count:]), arguments[:count]
        rest = w.call(syntax.spread_rest, extra, rest)
    bound = dict(zip(names[:count], arguments, strict=False))
    named = names[code.co_posonlyargcount : count + code.co_kwonlyargcount]
    stars = iter(names[count + code.co_kwonlyargcount :])
    others = {name: value for name, value in keywords.items() if name not in named}
    is_sound = not any(name in bound for name in keywords if name in named)
    bound |= {name: value for name, value in keywords.items() if name in named}
    fallbacks = dict(zip(names[:count][::-1], defaults[::-1], strict=False)) | keyword_defaults
    if more := others.get(MORE_KEYWORDS):
        open_names = [name for name in named if name not in bound]
        bound |= {name: _keyword_in(w, more, name, fallbacks.get(name)) for name in open_names}
        others = _other_keywords(w, code, others, named, open_names)
    if code.co_flags & inspect.CO_VARARGS:
        bound[next(stars)] = rest or w.group(tuple, arguments[count:])
    else:
        is_sound &= len(arguments) <= count
    if code.co_flags & inspect.CO_VARKEYWORDS:
        bound[next(stars)] = (
            others[MORE_KEYWORDS] if more else w.group(Keywords, [*others.values()], [*others])
        )
    else:
        is_sound &= not others
    bound = fallbacks | bound
    if not is_sound or any(name not in bound for name in names[: count + code.co_kwonlyargcount]):
        w.mistaken(f"a call of {code.co_name} with these arguments")
    return bound


def _keyword_in(w: FrameWriter, mapping: Value, name: str, default: Value | None) -> Value:
    return w.either(
        w.call(operator.contains, mapping, w.constant(name)),
        lambda: w.call(operator.getitem, mapping, w.constant(name)),
        lambda: default or w.fail(),
    )


def _other_keywords(
    w: FrameWriter, code: types.CodeType, others: dict[str, Value], named: Sequence[str], taken: list[str]
) -> dict[str, Value]:
    """What no parameter has taken. Where the function has `**options`, it is all in one new dict."""
    used, refused = (w.group(tuple, [*map(w.constant, names)]) for names in (taken, named))
    if not code.co_flags & inspect.CO_VARKEYWORDS:
        w.call(syntax.require_all_used, others[MORE_KEYWORDS], used)
        return {name: value for name, value in others.items() if name != MORE_KEYWORDS}
    options = w.call(dict)
    for name, value in others.items():
        if name == MORE_KEYWORDS:
            w.call(syntax.add_keywords, options, value, used, refused)
        else:
            w.call(syntax.add_keyword, options, w.constant(name), value)
    return {MORE_KEYWORDS: options}
