"""Running whole commands on synthetic files, for their time and their peak memory."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import print_table

# Files are made in a child, since a child's peak memory starts at its parent's.
MAKE = """
import sys, numpy as np, polars as pl
path, (rows, classes, groups) = sys.argv[1], map(int, sys.argv[2:])
generator = np.random.default_rng(0)
labels, sites = (pl.select(word + pl.int_range(n).cast(str)).to_series()
                 for word, n in (("class_", classes), ("site_", groups)))
with open(path, "wb") as file:
    for start in range(0, rows, 5_000_000):
        n = min(rows - start, 5_000_000)
        actual = generator.integers(classes, size=n)
        wrong = (actual + generator.integers(1, min(classes, 10), size=n)) % classes
        pl.DataFrame({
            "id": np.arange(start, start + n),
            "actual": labels.gather(actual),
            "predicted": labels.gather(np.where(generator.random(n) < 0.8, actual, wrong)),
            "site": sites.gather(generator.integers(groups, size=n)),
        }).write_csv(file, include_header=not start)
"""


def run(*arguments, status=0):
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL if status else None}
    child = subprocess.Popen([sys.executable, *map(str, arguments)], **quiet)
    _, code, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(code) == status, arguments
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def confusion(*arguments, status=0):
    return run("-m", "confusion", *arguments, status=status)


def side_by_side(*contenders, rounds=3):
    """Taking turns evens out a busy machine. Gives each one's best time and worst memory."""
    results = [[each() for each in contenders] for _ in range(rounds)]
    return [
        (min(s for s, _ in each), max(mb for _, mb in each)) for each in zip(*results, strict=True)
    ]


def made(folder, rows, classes, groups):
    run("-c", MAKE, folder / "rows.csv", rows, classes, groups)
    return folder / "rows.csv"


def main(cases):
    compileall.compile_dir("confusion", quiet=1)  # as pip does, and did for the peers
    chosen = [case for case in cases if case.__name__ in sys.argv[1:]] or cases
    with tempfile.TemporaryDirectory() as scratch:
        rows = (row for case in chosen for row in case(Path(scratch)))
        print_table(["Work", "Measured", "Target"], rows)
