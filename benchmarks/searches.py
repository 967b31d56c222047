"""How often a search names a slice, a shift or a gap in noise, and how often it finds a real one.

Run from the repository root: python -m benchmarks.searches [--draws N]
"""

import argparse
import datetime

import numpy as np
import polars as pl

from benchmarks.common import print_table
from confusion import frames

START = datetime.date(2026, 1, 1)


def features(generator, rows, columns):
    """Numbers and categories in turn."""
    return {
        f"x{i}": generator.choice(list("abcde"), rows) if i % 2 else generator.normal(size=rows)
        for i in range(columns)
    }


def with_errors(generator, columns, chance, cluster_size=1):
    """Three classes. A cluster shares its columns, and 60% of its luck."""
    frame = pl.DataFrame(columns).with_columns(chance=chance, luck=generator.random(len(chance)))
    frame = pl.concat([frame.with_row_index("id")] * cluster_size)
    own = generator.random(len(frame))
    luck = np.where(generator.random(len(frame)) < np.sqrt(0.6), frame["luck"], own)
    actual = generator.integers(3, size=len(frame))
    predicted = (actual + (luck < frame["chance"].to_numpy())) % 3
    return frame.drop("chance", "luck").with_columns(actual=actual, predicted=predicted)


def weak_slice(generator, more, cluster_size=1, weighted=False):
    """The slices that are named, where 4% of 5,000 rows have so much more than 10% of error."""
    columns = features(generator, 5000 // cluster_size, 10)
    inside = (columns["x0"] >= 0.8416) & (columns["x1"] == "a")
    frame = with_errors(generator, columns, 0.1 + more * inside, cluster_size)
    frame = frame.with_columns(w=generator.lognormal(size=len(frame)))
    design = {"cluster": "id" if cluster_size > 1 else None, "weight": "w" if weighted else None}
    return frames.evaluate(frame, explore="x*", **design).slices


def shift(generator, drop, cluster_size=1):
    """The shifts that are named over 60 days, where one of 8 groups of 50 drops on day 40."""
    day, site = np.divmod(np.arange(24_000 // cluster_size) // (50 // cluster_size), 8)
    columns = {"day": np.datetime64(START) + day, "site": site}
    frame = with_errors(generator, columns, 0.1 + drop * (site == 0) * (day >= 40), cluster_size)
    cluster = "id" if cluster_size > 1 else None
    return frames.evaluate(frame, time="day", by="site", cluster=cluster).shifts


def gap(generator):
    """Whether a gap is named among 20 equal groups, each of 30 clusters of 10 rows."""
    frame = with_errors(generator, {"site": np.arange(600) % 20}, np.full(600, 0.1), 10)
    findings = frames.evaluate(frame, by="site", cluster="id").findings
    return any(each.kind == "group_gap" for each in findings)


def cases(draws, generator):
    def share(found, times=draws):
        return f"{np.mean([found() for _ in range(times)]):.1%}"

    for what, design in (
        ("", {}),
        (", in clusters of 10", {"cluster_size": 10}),
        (", weighted", {"weighted": True}),
    ):
        named = share(lambda design=design: bool(weak_slice(generator, 0, **design)))
        yield f"Noise names a slice: 5,000 rows, 10 columns{what}", "at most 5%", named
    slices = [weak_slice(generator, 0.15) for _ in range(draws)]
    used = [{each.column for one in found for each in one.where} for found in slices]
    yield (
        "15 more points of error in 4% of the rows: found",
        "at least 90%",
        f"{np.mean([bool(u & {'x0', 'x1'}) for u in used]):.1%}",
    )
    yield (
        "The same: named by both its columns, and no other",
        "",
        f"{np.mean([u == {'x0', 'x1'} for u in used]):.1%}",
    )
    for what, size in (("", 1), (", in clusters of 10", 10)):
        named = share(lambda size=size: bool(shift(generator, 0, size)), draws // 2)
        yield f"Noise names a shift: 60 days, 8 groups of 50 rows{what}", "at most 5%", named
    named = share(lambda: gap(generator), draws // 2)
    yield "Noise names a gap: 20 groups of 30 clusters of 10", "at most 5%", named
    dates = [[s.since for s in shift(generator, 0.1) if s.key == (0,)] for _ in range(draws // 2)]
    near = [any(abs((date - START).days - 40) <= 3 for date in found) for found in dates]
    yield "A 10-point drop in one group: found", "", f"{np.mean(list(map(bool, dates))):.1%}"
    yield "The same: dated within three days", "", f"{np.mean(near):.1%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=400)
    print_table(
        ["Case", "Target", "Share"], cases(parser.parse_args().draws, np.random.default_rng(0))
    )
