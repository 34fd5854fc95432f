"""playout games"""

import inspect

from playout import games
from playout.cli.specs import BUILT_IN


def run() -> None:
    width = max(map(len, BUILT_IN))
    for name, class_name in BUILT_IN.items():
        cls = getattr(games, class_name)
        print(f"{name:{width}}  {(inspect.getdoc(cls) or '').splitlines()[0]}")
        if options := [
            f"{option.name}={option.default}" for option in inspect.signature(cls).parameters.values()
        ]:
            print(f"{'':{width}}  Options: {name}:{','.join(options)}")
    print("\nYour own game is named file.py:Class or package.module:Class.")
