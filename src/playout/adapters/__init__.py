"""Adapters that turn other libraries' games into Playout games. No library loads until it is used.

An environment does not declare whether it draws random numbers or has ended. The adapters
find out by *trials*: short random episodes, played on copies when the environment is wrapped.
"""

from playout.adapters._chess import from_chess
from playout.adapters._gymnasium import from_gymnasium
from playout.adapters._openspiel import from_openspiel
from playout.adapters._pettingzoo import from_pettingzoo
from playout.adapters._states import from_mcts, from_mctspy

__all__ = ["from_chess", "from_gymnasium", "from_mcts", "from_mctspy", "from_openspiel", "from_pettingzoo"]
