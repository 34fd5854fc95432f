"""`functools` and `operator`."""
