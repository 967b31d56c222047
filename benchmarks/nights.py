"""A nightly job whose true rates move from day to day: false alarms, and drops that are caught.

All of the data is synthetic. Run from the repository root: python -m benchmarks.nights [--series N]
"""

import argparse
import datetime
import math
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context

import numpy as np
import polars as pl

import confusion as cf
from benchmarks.common import print_table
from confusion import frames

START = datetime.date(2026, 1, 1)
RECALL, SPECIFICITY = 0.8, 0.9
NIGHTS, QUIET_BEFORE_A_DROP, DAYS_IN_A_REPORT = 120, 42, 56


@dataclass(frozen=True)
class World:
    """Each site has so many positives a night, and as many negatives. Drops are in the first."""

    positives: int
    deviation: float = 0
    correlation: float = 0
    weekend: float = 0
    sites: int = 1
    drop: float = 0
    dropped: range = range(0)

    def __str__(self):
        parts = [f"{self.positives:,} positives", f"sd {100 * self.deviation:g}"]
        if self.correlation:
            parts.append(f"autocorrelation {self.correlation}")
        if self.weekend:
            parts.append(f"weekends {100 * self.weekend:g} lower")
        if self.sites > 1:
            parts.append(f"{self.sites} groups")
        return ", ".join(parts)

    def counts(self, days, generator):
        """The true positives and true negatives, by day and site."""
        noise = generator.normal(size=(days, self.sites, 2))
        kept = math.sqrt(1 - self.correlation**2)
        for day in range(1, days):
            noise[day] = self.correlation * noise[day - 1] + kept * noise[day]
        # Specificity is nearer to 1, and has half of the room to move.
        rates = np.array([RECALL, SPECIFICITY]) + self.deviation * np.array([1, 0.5]) * noise
        is_weekend = (np.arange(days) + generator.integers(7)) % 7 >= 5
        rates[is_weekend, :, 0] -= self.weekend
        rates[[day for day in self.dropped if day < days], 0, 0] -= self.drop
        return generator.binomial(self.positives, rates)

    def table(self, days, generator):
        """The same as a table of counts."""
        rows = [
            (START + datetime.timedelta(day), site, actual, predicted, int(n))
            for day, sites in enumerate(self.counts(days, generator))
            for site, (tp, tn) in enumerate(sites)
            for actual, predicted, n in (
                (1, 1, tp),
                (1, 0, self.positives - tp),
                (0, 0, tn),
                (0, 1, self.positives - tn),
            )
        ]
        return pl.DataFrame(rows, ["day", "site", "actual", "predicted", "n"], orient="row")


def run_nightly(world, nights, seed, each=None):
    """Each night's evaluation, judged against all the nights before it."""
    rule = cf.Rule(metric="recall", max_drop=0, each="group" if world.sites > 1 else each)
    history = []
    for night, sites in enumerate(world.counts(nights, np.random.default_rng(seed))):
        n = world.positives
        matrices = {
            (site,): cf.Matrix.from_table(
                [[tn, n - tn], [n - tp, tp]], labels=[0, 1], rows="actual"
            )
            for site, (tp, tn) in enumerate(sites)
        }
        counts = cf.Groups(matrices, by="site") if world.sites > 1 else matrices[0,]
        today = cf.evaluate(counts, as_of=START + datetime.timedelta(night))
        history.append(cf.check(today, [rule], history=history).evaluation)
    return history


def alarms(world, nights, seed, each=None):
    """By night: whether the rule failed, and whether a finding said that something changed."""
    return [
        (night.verdict == "fail", any(finding.kind == "changed" for finding in night.findings))
        for night in run_nightly(world, nights, seed, each)
    ]


def shift_days(world, seed):
    """The days on which a report of eight weeks names a shift."""
    table = world.table(DAYS_IN_A_REPORT, np.random.default_rng(seed))
    ev = frames.evaluate(table, count="n", time="day", by=["site"] if world.sites > 1 else [])
    return [(shift.since - START).days for shift in ev.shifts]


def quiet_worlds():
    for positives in (1_500, 15_000):
        yield from (World(positives, deviation) for deviation in (0, 0.01, 0.02))
        yield World(positives, weekend=0.05)
        yield World(positives, 0.02, weekend=0.05)
        yield from (World(positives, deviation, 0.5) for deviation in (0.01, 0.02))
    yield World(1_500, 0.02, sites=4)
    yield World(15_000, 0.02, 0.5, sites=4)


def quiet_rows(series, run):
    cases = [*((world, None) for world in quiet_worlds()), (World(15_000, 0.02, 0.5), "class")]
    for world, each in cases:
        found = np.array(list(run(partial(alarms, world, NIGHTS, each=each), range(series))))
        shifts = list(map(bool, run(partial(shift_days, world), range(10 * series))))
        shares = (found[..., 0], found[:, -30:, 0], found[..., 1], shifts)
        name = f"{world}, each class" if each else world
        yield name, *(f"{np.mean(share):.1%}" for share in shares)


def drop_rows(series, run):
    start = QUIET_BEFORE_A_DROP
    for quiet in (World(1_500, 0.02), World(15_000, 0.02), World(1_500, 0.02, sites=4)):
        world = replace(quiet, drop=0.1, dropped=range(start, 1000))
        failed = np.array(list(run(partial(alarms, world, start + 31), range(3 * series))))[..., 0]
        days = run(partial(shift_days, replace(world, drop=0.06)), range(10 * series))
        dated = [any(abs(day - start) <= 3 for day in found) for found in days]
        shares = (failed[:, start : start + 2].any(axis=1), failed[:, -1], dated)
        yield quiet, *(f"{np.mean(share):.1%}" for share in shares)


def steady_rows(series, run):
    """The power that is left where days do not differ."""
    for drop in (0.03, 0.04):
        world = World(1_500, drop=drop, dropped=range(28, 29))
        failed = np.array(list(run(partial(alarms, world, 29), range(6 * series))))[:, -1, 0]
        yield f"{100 * drop:g} points", f"{failed.mean():.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=20)
    series = parser.parse_args().series
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        run = partial(pool.map, chunksize=5)
        headings = ["Nights that fail", "Of the last 30", "`changed`", "Reports with a shift"]
        print_table(["Quiet series", *headings], quiet_rows(series, run))
        headings = ["10 points: caught in two nights", "Failing 30 nights on", "6 points: dated"]
        print_table(["A lasting drop", *headings], drop_rows(series, run))
        print_table(["No variation, 1,500 positives", "Caught at once"], steady_rows(series, run))


if __name__ == "__main__":
    main()
