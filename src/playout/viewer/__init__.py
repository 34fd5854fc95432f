"""The live page: its server, and the trees behind Watch, Compare, Play and `Tree.view`."""
