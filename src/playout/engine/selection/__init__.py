"""The rules that choose an edge at a node, a file for each."""
