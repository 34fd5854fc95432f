"""Runs a game for the solver: one history after another, with what each seat knows there."""
