"""A learned model's network, and the self-play that trains it."""
