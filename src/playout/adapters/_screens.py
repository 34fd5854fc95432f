"""Copying and pickling what environments draw with: pygame's objects, and MuJoCo's renderer."""

import sys
from collections.abc import Callable
from typing import Any, NoReturn

from playout.contract.errors import GameError

_PARTS = frozenset({"Surface", "Mask", "Clock", "Font", "MujocoRenderer"})


class LeftOut:
    """Stands in for a part that cannot come along, and says so if it is used."""

    def __init__(self, what: str) -> None:
        self._what = what

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise GameError(
            f"A step uses a {self._what}, which this copy of the environment cannot have. "
            "Search an environment whose steps do not render with it."
        )


def is_screen_part(kind: type) -> bool:
    return kind is LeftOut or (
        kind.__name__ in _PARTS and kind.__module__.startswith(("pygame", "gymnasium"))
    )


def shows_pixels(array: Any) -> bool:
    """Whether it is a view of a Surface, which its copy would no longer follow."""
    while hasattr(array.base, "base"):
        array = array.base
    return type(getattr(array.base, "obj", array.base)).__name__ == "BufferProxy"


def copy_part(part: Any, copy: Callable[[Any], Any]) -> Any:
    """Copy a rendering object. `copy` is the memoised copier, for a subsurface's parent."""
    name = type(part).__name__
    if name == "Surface" and (parent := part.get_parent()) is not None:
        return copy(parent).subsurface(part.get_offset(), part.get_size())
    if name in ("Surface", "Mask"):
        return part.copy()
    if name == "Clock":
        return sys.modules["pygame"].time.Clock()
    return LeftOut(name) if name == "MujocoRenderer" else part


def reduce_part(part: Any) -> tuple[Any, ...]:
    """A `__reduce__` value for a rendering object, since pickle accepts none of them."""
    name = type(part).__name__
    if name == "Surface" and (parent := part.get_parent()) is not None:
        return type(part).subsurface, (parent, part.get_offset(), part.get_size())
    if name == "Surface":
        depth = part.get_bitsize()
        colours = [*map(tuple, part.get_palette())] if depth == 8 else part.get_masks()
        layout = part.get_size(), part.get_flags(), depth, colours
        return _surface, (*layout, part.get_colorkey(), part.get_alpha(), part.get_buffer().raw)
    if name == "Mask":
        return _mask, (part.to_surface(unsetcolor=(0, 0, 0, 0)),)
    if name == "Clock":
        return _clock, ()
    return LeftOut, (part._what if name == "LeftOut" else name,)


def _surface(size: Any, flags: int, depth: int, colours: Any, key: Any, alpha: Any, pixels: bytes) -> Any:
    import pygame

    if depth == 8:
        surface = pygame.Surface(size, 0, depth)
        surface.set_palette(colours)
    else:
        surface = pygame.Surface(size, flags & pygame.SRCALPHA, depth, colours)
    surface.get_buffer().write(pixels)
    surface.set_colorkey(key)
    if alpha != surface.get_alpha():
        surface.set_alpha(alpha)
    return surface


def _mask(surface: Any) -> Any:
    import pygame

    return pygame.mask.from_surface(surface)


def _clock() -> Any:
    import pygame

    return pygame.time.Clock()


def forget_pictures(env: Any) -> None:
    """Drop cached surfaces, so that copies cost less. The libraries' own environments remake them."""
    for name, value in vars(env).items():
        if is_screen_part(type(value[0] if type(value) is list and value else value)):
            vars(env)[name] = None
