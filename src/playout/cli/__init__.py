"""The `playout` command."""
