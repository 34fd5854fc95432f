"""What `playout view` does with a game: Watch, Compare and Play, which make trees for the live page."""
