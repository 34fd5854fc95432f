"""The selection rules that users can ask for. A new one is listed here, and nowhere else in the engine."""

from playout.engine.selection import gumbel, puct, rave, uct

Selection = uct.UCT | rave.RAVE | puct.PUCT | gumbel.Gumbel
RULES = {rule.options: rule for rule in (uct.RULE, rave.RULE, puct.RULE, gumbel.RULE)}
