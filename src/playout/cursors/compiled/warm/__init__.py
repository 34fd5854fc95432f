"""A warm start: a build that an earlier process has stored, taken over without analysing the game again."""
