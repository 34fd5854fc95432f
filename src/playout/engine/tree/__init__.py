"""How a tree lies in memory, and what can be done to it as a whole."""
