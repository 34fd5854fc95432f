"""The list of selection rules. `Selection` has those that users can ask for."""

from playout.engine.selection import branching, gumbel, puct, rave, uct

Selection = uct.UCT | rave.RAVE | puct.PUCT | gumbel.Gumbel
RULES = {rule.options: rule for rule in (uct.RULE, rave.RULE, puct.RULE, gumbel.RULE, branching.RULE)}
