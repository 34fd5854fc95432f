"""HTML from parts. Whatever is not already `Markup` is text, and is escaped."""

import html
from collections.abc import Iterable
from typing import TypeAlias


class Markup(str):
    __slots__ = ()


Content: TypeAlias = "str | Iterable[Content] | None"


def joined(content: Content) -> Markup:
    if isinstance(content, Markup):
        return content
    if isinstance(content, str):
        return Markup(html.escape(content))
    return Markup("".join(map(joined, content or ())))


def tag(selector: str, *content: Content, **attributes: object) -> Markup:
    """`selector` is a name with its classes, as in `p.note`. `aria_label` gives `aria-label`."""
    name, *classes = selector.split(".")
    attributes |= {"class": " ".join(classes)} if classes else {}
    texts = {
        key: f"{value:.1f}" if isinstance(value, float) else str(value) for key, value in attributes.items()
    }
    written = "".join(f' {key.replace("_", "-")}="{html.escape(text)}"' for key, text in texts.items())
    return Markup(f"<{name}{written}>{joined(content)}</{name}>")
