"""Counterfactual regret minimisation, for games of two seats whose scores have a constant sum."""
