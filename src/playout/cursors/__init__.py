"""The ways of running a game for the engine: as machine code, in the interpreter, or by paid calls."""
