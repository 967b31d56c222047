"""A synthetic year of nights through `confusion run`, with two incidents planted in it.

Run from the repository root: python -m benchmarks.year [--seed N]
"""

import argparse
import datetime
import json
import tempfile
from itertools import groupby
from pathlib import Path

import numpy as np
import polars as pl
from typer.testing import CliRunner

from benchmarks.common import print_table
from benchmarks.nights import START, World
from confusion._cli.main import app

JOB = """
files = "days/{date}.csv"
count = "n"
by = "site"
time = "day"
history = "history"

[[rule]]
metric = "recall"
each = "group"
max_drop = 0
"""
SITE = World(3_000, deviation=0.015, correlation=0.5, weekend=0.02)
# For each site: how far its recall drops, and on which nights.
INCIDENTS = {"north": (0.12, range(100, 112)), "south": (0.1, range(250, 280)), "west": (0, ())}


def a_year(seed):
    tables = []
    for i, (site, (drop, nights)) in enumerate(INCIDENTS.items()):
        world = World(**vars(SITE) | {"drop": drop, "dropped": nights})
        table = world.table(365, np.random.default_rng([seed, i]))
        tables.append(table.with_columns(site=pl.lit(site)))
    return pl.concat(tables)


def confusion(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"])
    if not result.stdout:
        raise SystemExit(result.stderr)
    return json.loads(result.stdout)


def failures(folder, table):
    """The site and the night of each failed check."""
    (folder / "job.toml").write_text(JOB)
    (folder / "days").mkdir()
    for (date,), rows in table.sort("day").group_by("day", maintain_order=True):
        rows.write_csv(folder / f"days/{date}.csv")
        [rule] = confusion("run", folder / "job.toml", "--as-of", date)["rules"]
        failed = (check for check in rule["checks"] if check["status"] == "fail")
        yield from ((check["key"][0], (date - START).days) for check in failed)


def spans(nights):
    """Nights that follow each other, as dates."""
    for _, run in groupby(enumerate(nights), lambda pair: pair[1] - pair[0]):
        dates = [START + datetime.timedelta(night) for _, night in run]
        yield " to ".join(dict.fromkeys(map(str, (dates[0], dates[-1]))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as scratch:
        failed = list(failures(Path(scratch), a_year(parser.parse_args().seed)))
        shifts = confusion("render", Path(scratch, "history"))["shifts"]
    rows = []
    for site, (_, planted) in INCIDENTS.items():
        dates = sorted(shift["since"] for shift in shifts if shift["key"] == [site])
        columns = spans(planted), spans(night for where, night in failed if where == site), dates
        rows.append([site, *(", ".join(column) or "none" for column in columns)])
    print_table(["Site", "Planted", "Nights that failed", "Shifts in the year's report"], rows)


if __name__ == "__main__":
    main()
