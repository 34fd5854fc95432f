"""An earlier path to the reader of Go records."""

from playout.go.sgf.reading import Record

__all__ = ["Record"]
