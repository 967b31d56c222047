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


def share_held(truth, estimates):
    """Of the intervals that are shown."""
    held = [each.low <= truth <= each.high for each in estimates if each.method]
    return sum(held) / len(held)


def coverage(truth, estimates):
    """`share_held` for a table, with the share that is shown if that is not nearly all."""
    shown = sum(bool(each.method) for each in estimates) / len(estimates)
    if shown < 0.1:
        return "none shown" if not shown else f"{shown:.0%} shown"
    return f"{share_held(truth, estimates):.1%}" + (f" of {shown:.0%}" if shown < 0.98 else "")
