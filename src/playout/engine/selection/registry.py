"""The selection rules, and those that users can ask for. A new one is listed here, and nowhere else."""

from playout.engine.selection import branching, gumbel, puct, rave, uct

Selection = uct.UCT | rave.RAVE | puct.PUCT | gumbel.Gumbel
RULES = {rule.options: rule for rule in (uct.RULE, rave.RULE, puct.RULE, gumbel.RULE, branching.RULE)}
