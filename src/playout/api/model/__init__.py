"""Learned models: how they read a game, and their files."""
