"""The list of selection rules. `Selection` has those that users can ask for."""

from playout.engine.selection import branching, gumbel, lookahead, puct, rave, uct

Selection = uct.UCT | rave.RAVE | puct.PUCT | gumbel.Gumbel | lookahead.Lookahead
RULES = {module.RULE.options: module.RULE for module in (uct, rave, puct, gumbel, lookahead, branching)}
