"""Testing a game's rules against their contract."""
