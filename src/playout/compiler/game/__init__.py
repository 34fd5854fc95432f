"""A compiled game as the engine sees it."""
