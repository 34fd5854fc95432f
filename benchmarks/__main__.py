"""python -m benchmarks [SECTION ...]. Run it with nothing else going on."""

import argparse

from benchmarks.speed import SECTIONS

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Playout's speed beside its peers.")
parser.add_argument(
    "sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; default: all"
)
parser.add_argument("--rounds", type=int, default=5, help="runs of each side (default: 5)")
arguments = parser.parse_args()
if unknown := set(arguments.sections) - set(SECTIONS):
    parser.error(f"no section {unknown.pop()!r}; choose from {', '.join(SECTIONS)}")
for section in arguments.sections or SECTIONS:
    SECTIONS[section](arguments.rounds)
