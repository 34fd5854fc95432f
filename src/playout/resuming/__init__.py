"""Telling whether the games on disk were played by the rules that are loaded now."""
