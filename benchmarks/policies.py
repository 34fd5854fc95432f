"""python -m benchmarks.policies [GAME ...]: what a learned policy is worth, on an idle machine.

Each game learns for two minutes, and then plays against the default search, both at 1,000 simulations.
`uno` plays against the rule agent of RLCard instead.
"""

import argparse
import importlib
import sys
from pathlib import Path

import playout
from playout.arena import statistics
from playout.cli.many_games import fresh_setups

sys.path.insert(0, str(Path(__file__).parent.parent / "examples" / "everyday"))

EXAMPLES = {"love_letter": "LoveLetter", "hearts": "Hearts"}
MATCH_GAMES = {"love_letter": 4000, "uno": 2000}
USUAL_MATCH_GAMES, SIMULATIONS = 1200, 1000


def setups_of(name):
    if name not in EXAMPLES:
        return fresh_setups(name)
    cls = playout.compiled(getattr(importlib.import_module(name), EXAMPLES[name]))
    return lambda seed: cls(seed=seed)


def uno():
    """Its setups, and the rule agent as a player."""
    from rlcard.models.uno_rule_models import UNORuleAgentV1

    from benchmarks.wrapped.uno import Wrapped

    def rule_agent(game):
        seen = game.engine.get_state(game.player)
        return str(UNORuleAgentV1().step({"raw_obs": seen, "raw_legal_actions": seen["legal_actions"]}))

    return playout.compiled(Wrapped)(), rule_agent


def report(name, result):
    assert not any(game.forfeit for game in result.games), result
    low, high = statistics.score_interval(result._round_scores())
    least, most = result.margin_interval
    print(
        f"{name}: {result.score:.1%} ({low:.1%} to {high:.1%}) of {len(result.games):,} games, "
        f"and a lead of {result.margin:+.2f} a game ({least:+.2f} to {most:+.2f})",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = f"{' and '.join(EXAMPLES)}, which are the default, uno, or the file of a compiled game"
    parser.add_argument("games", nargs="*", metavar="GAME", help=names)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--match", type=int, help="games")
    parser.add_argument("--exploitability", action="store_true", help="in place of the match")
    arguments = parser.parse_args()
    for name in arguments.games or EXAMPLES:
        setups, rival = uno() if name == "uno" else (setups_of(name), {"simulations": SIMULATIONS})
        model = playout.learn(setups, seconds=arguments.seconds, seed=0)
        print(f"{name}: learned from {model.games:,} games; plays by {model._tuning}", flush=True)
        player = {"simulations": SIMULATIONS, "evaluator": model}
        if arguments.exploitability:
            print(f"{name}: exploitability {playout.exploitability(setups, player):.3f}")
        else:
            games = arguments.match or MATCH_GAMES.get(name, USUAL_MATCH_GAMES)
            report(name, playout.match(setups, player, rival, games=games, seed=0))


if __name__ == "__main__":
    main()
