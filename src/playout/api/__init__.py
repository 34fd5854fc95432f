"""What `playout` exports for searching and checking, and all that it takes in Python."""
