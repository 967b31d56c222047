"""What the benchmarks share."""

import sys
from pathlib import Path

DATA = Path(__file__).parents[2] / "shared" / "data"


def data(name):
    if not (DATA / name).exists():
        sys.exit(f"This benchmark needs {name} in ../shared/data.")
    return DATA / name


def print_table(headings, rows):
    """A Markdown table, a row at a time as each is measured."""
    print()
    for row in (headings, ["---"] * len(headings)):
        print(f"| {' | '.join(row)} |")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
