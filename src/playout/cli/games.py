"""playout games"""

import inspect

from playout import games
from playout.cli.specs import BUILT_IN

_OTHER_LIBRARIES = {
    "openspiel:NAME": "openspiel:backgammon, openspiel:go:board_size=9",
    "gym:ID": "gym:CartPole-v1, gym:FrozenLake-v1:is_slippery=false,seed=1",
    "pettingzoo:NAME": "pettingzoo:connect_four_v3",
    "chess[:FEN]": "chess, 'chess:6k1/5ppp/8/8/8/8/8/R3K3 w'",
}


def run() -> None:
    width = max(map(len, BUILT_IN))
    for name, class_name in BUILT_IN.items():
        cls = getattr(games, class_name)
        print(f"{name:{width}}  {(inspect.getdoc(cls) or '').splitlines()[0]}")
        if options := [
            f"{option.name}={option.default}" for option in inspect.signature(cls).parameters.values()
        ]:
            print(f"{'':{width}}  Options: {name}:{','.join(options)}")
    print("\nFrom other libraries, if they are installed:")
    for form, examples in _OTHER_LIBRARIES.items():
        print(f"{form:{max(map(len, _OTHER_LIBRARIES))}}  {examples}")
    print("\nYour own game is named file.py:Class or package.module:Class.")
