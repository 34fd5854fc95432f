"""Improving the whole solutions of a one-player problem, beside its tree."""
