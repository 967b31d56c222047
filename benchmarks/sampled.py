"""Truth for a sample: coverage in the three designs, what a judge saves, tests, and plans.

Each case is one synthetic population, from which samples are drawn again and again.
"""

import sys
from itertools import pairwise

import numpy as np
import polars as pl

import confusion as cf
from benchmarks.common import coverage, print_table
from confusion import frames
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.sample import pool
from confusion._stats.estimator import Estimator
from confusion.frames._first_pass import Inputs
from confusion.frames._read import read

DRAWS = int(sys.argv[1]) if __name__ == "__main__" and sys.argv[1:] else 1000
random = np.random.default_rng(0)


def metrics(classes):
    last = classes - 1
    of_one = [cf.for_class(metric, last) for metric in (cf.recall, cf.precision, cf.prevalence)]
    return [cf.accuracy, *of_one, cf.macro(cf.f1, "skip"), cf.balanced_accuracy, cf.mcc]


HEADINGS = ["Accuracy", "Recall", "Precision", "Size", "Macro F1", "Balanced accuracy", "MCC"]


def blurred(labels, classes, right):
    """Labels that are kept with this chance, and otherwise become another class."""
    other = (labels + random.integers(1, classes, len(labels))) % classes
    return np.where(random.random(len(labels)) < right, labels, other)


def population(classes, rows=40_000, right=0.85):
    shares = 0.75 ** np.arange(classes) + 0.1 if classes > 2 else np.array([9, 1])
    actual = random.choice(classes, rows, p=shares / shares.sum())
    return pl.DataFrame({"actual": actual, "predicted": blurred(actual, classes, right)})


def counted(rows, sizes=None, **options):
    return read(Inputs(rows, sizes=sizes), EvaluationReading(**options), None)


def matrix_of(rows, sizes=None, **options):
    counts = counted(rows, sizes, **options)
    return pool(counts.samples.values(), counts.classes).matrix


def masked(rows, each, by="stratum"):
    """With the truth of only so many rows of each stratum."""
    shuffled = rows[random.permutation(len(rows))]
    place = pl.int_range(pl.len()).over(by) if by else pl.int_range(pl.len())
    return shuffled.with_columns(pl.when(place < each).then("actual").alias("actual"))


def from_sizes(rows, each):
    sizes = dict(rows.group_by("stratum").len().rows())
    return matrix_of(masked(rows, each).drop_nulls(), sizes, sampled_by=["stratum"])


def held(rows, draw):
    whole = cf.count(actual=rows["actual"], predicted=rows["predicted"])
    matrices = [draw() for _ in range(DRAWS)]
    for metric in metrics(len(whole.labels)):
        yield coverage(metric(whole), [cf.interval(metric, matrix) for matrix in matrices])


def by_prediction(classes):
    return population(classes).with_columns(stratum="predicted")


def by_region(classes, strata):
    """Strata of very unequal sizes, which have to do with the errors but are not the classes."""
    rows = population(classes)
    is_wrong = (rows["actual"] != rows["predicted"]).to_numpy()
    place = np.clip(random.random(len(rows)) ** 2 + 0.2 * is_wrong, 0, 0.999)
    return rows.with_columns(stratum=(place * strata).astype(int))


def queue(misses_expected, strata=1, rest=50_000, each=500):
    """500 flagged rows, all reviewed. Each other stratum's sample expects so many misses."""
    size = rest // strata
    misses = round(misses_expected * size / each)
    unflagged = np.tile(np.arange(size) < misses, strata)
    return pl.DataFrame(
        {
            "actual": np.concatenate([np.arange(500) < 400, unflagged]).astype(int),
            "predicted": np.repeat([1, 0], [500, size * strata]),
            "stratum": np.concatenate([np.full(500, -1), np.repeat(range(strata), size)]),
        }
    )


def designs():
    for misses, strata in ((0.5, 1), (1, 1), (2, 1), (3, 1), (6, 1), (1, 4), (1, 49)):
        rows = queue(misses, strata)
        name = f"Review queue, {strata + 1} strata, {misses:g} expected in each"
        yield name, *held(rows, lambda r=rows: matrix_of(masked(r, 500), sampled_by=["stratum"]))
    for classes, each in ((2, 100), (4, 50), (20, 30), (20, 7)):
        rows = by_prediction(classes)
        name = f"Sizes, {classes} classes as strata, {each} labels in each"
        yield name, *held(rows, lambda r=rows, n=each: from_sizes(r, n))
    for classes, strata, each in ((2, 50, 8), (4, 4, 40), (5, 12, 30), (20, 50, 30)):
        rows = by_region(classes, strata)
        name = f"Sizes, {classes} classes, {strata} other strata, {each} labels in each"
        yield name, *held(rows, lambda r=rows, n=each: from_sizes(r, n))
    for classes, right, labels in (
        (2, 0.94, 300),
        (2, 0.99, 300),
        (2, 0.5, 300),
        (5, 0.9, 300),
        (7, 0.8, 600),
        (20, 0.94, 1000),
    ):
        rows = judged(population(classes, 20_000), classes, right)
        name = f"Judge right on {right:.0%}, {classes} classes, {labels:,} labels"
        yield (
            name,
            *held(rows, lambda r=rows, n=labels: matrix_of(masked(r, n, None), judge="judge")),
        )


def judged(rows, classes, right):
    return rows.with_columns(judge=blurred(rows["actual"].to_numpy(), classes, right))


def width(estimate):
    return estimate.high - estimate.low


def savings():
    for classes, right in (
        (2, 0.94),
        (2, 0.5),
        (3, 0.94),
        (4, 0.94),
        (5, 0.94),
        (5, 0.2),
        (20, 0.94),
        (20, 0.05),
    ):
        actual = random.integers(classes, size=20_000)
        rows = pl.DataFrame({"actual": actual, "predicted": blurred(actual, classes, 0.8)})
        rows = judged(rows, classes, right)
        helped, alone = [], []
        for _ in range(DRAWS // 5):
            sample = masked(rows, 300, None)
            helped.append(width(cf.interval(cf.accuracy, matrix_of(sample, judge="judge"))))
            alone.append(width(cf.interval(cf.accuracy, frames.count(sample.drop_nulls()))))
        yield classes, f"{right:.0%}", f"{np.mean(helped) / np.mean(alone):.2f}"


def fresh_queue(rows=20_000):
    """New rows each time, with two models that are equally good and four groups that are alike."""
    actual = (random.random(rows) < 0.02).astype(int)
    said = random.random((2, rows)) < np.where(actual, 0.8, 0.005)
    frame = pl.DataFrame(
        {
            "actual": actual,
            "predicted": said[0] * 1,
            "old": said[1] * 1,
            "site": random.integers(4, size=rows),
        }
    )
    return masked(frame, 600, "predicted")


def false_alarms():
    options = {"sampled_by": ["predicted"], "baseline": "old", "by": ["site"], "min_count": 5}
    results = [frames.evaluate(fresh_queue(), **options) for _ in range(DRAWS // 2)]
    nights = [ev.matrix.counts(1) for ev in results]
    changes = [Estimator().change(cf.precision, *pair) for pair in pairwise(nights)]
    for name, alarms in {
        "A gap between groups": [any(f.kind == "group_gap" for f in ev.findings) for ev in results],
        "A winner among two models": [ev.comparison.winner is not None for ev in results],
        "A difference in their recall": [
            ev.comparison.differences["recall"].excludes_zero for ev in results
        ],
        "A difference in their F1": [
            ev.comparison.differences["f1"].excludes_zero for ev in results
        ],
        "A change in precision between two runs": [change.excludes_zero for change in changes],
    }.items():
        yield name, f"{np.mean(alarms):.1%}"


def plans():
    for name, guess, metric, wanted in (
        ("Sensitivity 90%, prevalence 20%", cf.Counts(tp=18, fp=12, fn=2, tn=68), cf.recall, 0.1),
        ("F1 of the same", cf.Counts(tp=18, fp=12, fn=2, tn=68), cf.f1, 0.08),
    ):
        labels = cf.plan(guess, metric=metric, width=wanted).labels
        draws = random.multinomial(labels, np.array(guess.as_tuple) / guess.total, DRAWS)
        counts = (cf.Counts(tp=tp, fp=fp, fn=fn, tn=tn) for tp, fp, fn, tn in draws)
        yield (
            name,
            wanted,
            labels,
            f"{np.mean([width(cf.interval(metric, c)) for c in counts]):.3f}",
        )
    for name, rows, metric, wanted in (
        ("Recall of a review queue", queue(1), cf.for_class(cf.recall, 1), 0.2),
        ("Accuracy of a map", by_prediction(4), cf.accuracy, 0.05),
    ):
        planned = cf.plan(matrix_of(rows, sampled_by=["stratum"]), metric=metric, width=wanted)
        quotas = pl.col("stratum").replace_strict({q.key[0]: q.labels for q in planned.strata})
        matrices = (
            matrix_of(masked(rows, quotas), sampled_by=["stratum"]) for _ in range(DRAWS // 5)
        )
        yield (
            name,
            wanted,
            planned.labels,
            f"{np.mean([width(cf.interval(metric, m)) for m in matrices]):.3f}",
        )


if __name__ == "__main__":
    print_table(["Design", *HEADINGS], designs())
    print_table(["Classes", "The judge is right on", "Width against the labels alone"], savings())
    print_table(["Where there is none", "Reported"], false_alarms())
    print_table(["Plan", "Wanted width", "Labels", "Mean width"], plans())
