"""Turns a game class into the two native calls of a cursor. Knows no tree."""
