"""Self-play: the games that a network learns from."""
