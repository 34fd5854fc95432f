"""How values lie in memory, and copying them between that form and Python."""
