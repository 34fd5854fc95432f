"""Published engines, unchanged, each behind the wrapper that a user would write first.

A module has its game as `Wrapped`, and may have `OPTIONS` for its searches.
"""
