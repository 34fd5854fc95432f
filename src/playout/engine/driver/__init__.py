"""The engine's side in ordinary Python: a tree's memory, its threads, and budgets."""
