"""Reads the bytecode of a live function into a control-flow graph."""
