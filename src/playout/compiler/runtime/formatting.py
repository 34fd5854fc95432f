"""A str's methods, and values as text."""

from playout.compiler.runtime.primitives import implements
from playout.compiler.runtime.text import Characters


@implements(str)
class Text(Characters):
    pass
