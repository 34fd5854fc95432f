"""python -m benchmarks.study: the whole command on compiled Love Letter, for two and for four players."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

GAME = Path(__file__).parent.parent / "examples" / "everyday" / "love_letter.py"


def measure(players, games, workers):
    """Returns the seconds, from the start of the process, and the study."""
    command = [sys.executable, "-m", "playout", "study", f"{GAME}:players={players}", "--compile", "--json"]
    command += ["--games", str(games), "--simulations", "1000", "--seed", "1", "--workers", str(workers)]
    started = time.perf_counter()
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - started, json.loads(output)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    for players in (2, 4):
        first, _ = measure(players, 1, arguments.workers)
        seconds, study = measure(players, arguments.games, arguments.workers)
        print(f"{players} players: {arguments.games:,} games and the ladder in {seconds:.1f} s")
        print(f"  one game before them, with any compiling, took {first:.1f} s")
        for topic in ("Balance", "Skill", "Moves"):
            print(f"  {study['findings'][topic]}", flush=True)


if __name__ == "__main__":
    main()
