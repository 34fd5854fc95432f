"""Models: learning one by self-play, and playing the games that your own network learns from."""
