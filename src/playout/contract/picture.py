"""`Picture`: what a game's `picture` method returns. It holds shapes, never markup, so text stays text."""

import html
import math
import numbers
import re
from collections.abc import Iterable
from typing import Any, final

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
_SEATS = ("#e69f00", "#3a9ad9", "#009e73", "#cc79a7", "#d55e00", "#f0e442")
_THEMED = {"ink": "currentColor", "faint": "#8890a038"}
_COLOR = re.compile(r"[a-zA-Z]+|#(?:[0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGER_SIDE = 280  # pixels, in a notebook
_FONT_SIZE = 20

# An SVG element: its tag, its attributes and its text.
Shape = tuple[str, dict[str, float | str], str]


@final
class Picture:
    """A drawing of a position, `width` by `height` in any unit, with (0, 0) at the top left.

    A `color` is a seat's number, "ink" or "faint" (which follow the theme), a CSS name or "#rrggbb". A shape
    with a `stroke` is drawn as an outline of that width, and is not filled.
    """

    def __init__(self, width: float, height: float) -> None:
        self._width, self._height = _number(width), _number(height)
        if min(self._width, self._height) <= 0:
            raise ValueError(f"a picture's width and height must be above 0, not {width!r} and {height!r}")
        self._shapes: list[Shape] = []
        self._targets: list[tuple[Any, list[float]]] = []

    def rect(
        self, x: float, y: float, width: float, height: float, *, color: int | str = "ink", stroke: float = 0
    ) -> None:
        """Draw a rectangle whose top left corner is (x, y)."""
        self._add("rect", _paint(color, stroke), x=x, y=y, width=width, height=height)

    def circle(
        self, x: float, y: float, radius: float, *, color: int | str = "ink", stroke: float = 0
    ) -> None:
        """Draw a circle around (x, y)."""
        self._add("circle", _paint(color, stroke), cx=x, cy=y, r=radius)

    def line(
        self, x1: float, y1: float, x2: float, y2: float, *, color: int | str = "ink", stroke: float = 0.04
    ) -> None:
        """Draw a line from (x1, y1) to (x2, y2)."""
        self._add("line", _paint(color, stroke) | {"stroke-linecap": "round"}, x1=x1, y1=y1, x2=x2, y2=y2)

    def polygon(
        self, points: Iterable[tuple[float, float]], *, color: int | str = "ink", stroke: float = 0
    ) -> None:
        """Draw a polygon through `points`, which are (x, y) pairs."""
        corners = " ".join(f"{_number(x)},{_number(y)}" for x, y in points)
        self._add("polygon", _paint(color, stroke) | {"points": corners})

    def text(self, x: float, y: float, text: object, *, color: int | str = "ink", size: float = 0.4) -> None:
        """Write text, centred on (x, y)."""
        # Browsers round tiny font sizes up, so the text is set large and scaled down.
        place = f"translate({_number(x)} {_number(y)}) scale({_number(size) / _FONT_SIZE:.6g})"
        style: dict[str, float | str] = {"transform": place, "font-size": _FONT_SIZE}
        style |= {"font-family": "sans-serif", "text-anchor": "middle", "dominant-baseline": "central"}
        self._shapes.append(("text", _paint(color, 0) | style, _NOT_IN_XML.sub("\ufffd", str(text))))

    def target(self, move: Any, x: float, y: float, width: float = 1, height: float = 1) -> None:
        """Mark the rectangle where people click to play `move`, and where its visits are shown."""
        self._targets.append((move, [*map(_number, (x, y, width, height))]))

    def _add(self, tag: str, style: dict[str, float | str], **geometry: float) -> None:
        self._shapes.append((tag, style | {name: _number(value) for name, value in geometry.items()}, ""))

    def _repr_svg_(self) -> str:
        scale = _LONGER_SIDE / max(self._width, self._height)
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self._width} {self._height}" '
            f'width="{self._width * scale:.0f}" height="{self._height * scale:.0f}">'
        ]
        for tag, attributes, text in self._shapes:
            listed = " ".join(f'{name}="{value}"' for name, value in attributes.items())
            parts.append(f"<{tag} {listed}>{html.escape(text)}</{tag}>")
        return "".join(parts) + "</svg>"


def picture_of(state: Any, hook: str = "picture") -> Picture | None:
    """The position's drawing, if its class has the hook."""
    if not callable(getattr(type(state), hook, None)):
        return None
    picture = getattr(type(state), hook)(state)
    if not isinstance(picture, Picture):
        raise TypeError(
            f"{type(state).__name__}.{hook}() must return a playout.Picture, not {type(picture).__name__}"
        )
    return picture


def _number(value: float) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"a picture's coordinates must be numbers, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"a picture's coordinates must be finite, not {value!r}")
    return float(f"{float(value):.6g}")


def _paint(color: int | str, stroke: float) -> dict[str, float | str]:
    if isinstance(color, numbers.Integral):
        css = _SEATS[int(color) % len(_SEATS)]
    elif isinstance(color, str) and _COLOR.fullmatch(color):
        css = _THEMED.get(color, color)
    else:
        raise ValueError(f"a colour is a seat's number, a name such as 'ink', or '#rrggbb', not {color!r}")
    return {"fill": "none", "stroke": css, "stroke-width": _number(stroke)} if stroke else {"fill": css}
