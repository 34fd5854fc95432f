"""Running a plain game for the engine."""
