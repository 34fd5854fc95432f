"""An earlier path to `playout.go.sgf`, kept for the programs that import it."""
