"""Intervals and tests where rows come in clusters, or have weights.

Run from the repository root: python -m benchmarks.designs [TABLE...] [--draws N]
"""

import argparse
import datetime

import numpy as np
import polars as pl
from scipy.special import ndtr, ndtri

import confusion as cf
from benchmarks.common import coverage, print_table
from confusion import frames

OF_TWO = [cf.accuracy, cf.for_class(cf.recall, 1), cf.for_class(cf.f1, 1), cf.mcc]
OF_FIVE = [cf.macro(cf.f1), cf.balanced_accuracy]
OF_SCORES = [cf.roc_auc, cf.average_precision]
TITLES = ["Accuracy", "Recall", "F1", "MCC", "ROC AUC", "Average precision"]
TITLES += ["Macro F1, 5 classes", "Balanced accuracy, 5 classes"]


def clustered_rows(generator, clusters, size, correlation, right=0.8, classes=2, uneven=False):
    """Two equal models. A row copies its cluster's luck so often that two correlate as stated."""
    sizes = generator.geometric(1 / size, clusters) if uneven else np.full(clusters, size)
    ids = np.repeat(np.arange(clusters), sizes)

    def shared():
        copies = generator.random(len(ids)) < np.sqrt(correlation)
        return np.where(copies, generator.random(clusters)[ids], generator.random(len(ids)))

    actual, luck = (shared() * classes).astype(int), shared()
    wrong = (actual + generator.integers(1, classes, len(ids))) % classes
    margin = ndtri(right) - ndtri(luck)
    return pl.DataFrame(
        {
            "id": ids,
            "actual": actual,
            "predicted": np.where(luck < right, actual, wrong),
            "old": np.where(shared() < right, actual, wrong),
            "score": ndtr(margin * (2 * actual - 1) / 2).round(3),
        }
    )


def estimates(two, five, **options):
    """Those of `TITLES`, from a frame of two classes and one of five."""
    scored = frames.evaluate(two, predicted="predicted", score="score", labels=[0, 1], **options)
    many = frames.count(five, **options)
    return [
        *(cf.interval(metric, scored.matrix) for metric in OF_TWO),
        *(scored.metrics[metric.name] for metric in OF_SCORES),
        *(cf.interval(metric, many) for metric in OF_FIVE),
    ]


def true_values(generator, right):
    return estimates(*(clustered_rows(generator, 2 * 10**6, 1, 0, right, k) for k in (2, 5)))


def clusters(draws, generator):
    def case(truths, right, number, size, uneven, correlation):
        def draw(classes):
            return clustered_rows(generator, number, size, correlation, right, classes, uneven)

        found = [estimates(draw(2), draw(5), cluster="id") for _ in range(draws)]
        held = map(coverage, (each.value for each in truths), zip(*found, strict=True))
        return [f"{number} x {size}{', uneven' * uneven}", f"{right:.0%}", correlation, *held]

    truths = {right: true_values(generator, right) for right in (0.8, 0.95)}
    designs = [
        (0.8, 20, 10, False),
        (0.95, 20, 10, True),
        (0.8, 50, 5, True),
        (0.8, 200, 10, False),
    ]
    print_table(
        ["Clusters x rows", "Right", "Correlation", *TITLES],
        (case(truths[each[0]], *each, r) for each in designs for r in (0, 0.3, 0.6)),
    )


def widths(draws, generator):
    def case(number, size, uneven, right):
        def both():
            drawn = [clustered_rows(generator, number, size, 0, right, k, uneven) for k in (2, 5)]
            pair = estimates(*drawn, cluster="id"), estimates(*drawn)
            return [[each.high - each.low for each in found] for found in pair]

        clustered, plain = np.nanmean([both() for _ in range(draws // 5)], axis=0)
        name = f"{number} x {size}{', uneven' * uneven}"
        return [name, f"{right:.0%}", *(f"{each:+.0%}" for each in clustered / plain - 1)]

    print_table(
        ["Width with no correlation", "Right", *TITLES],
        (
            case(*design, right)
            for design in ((50, 10, False), (50, 5, True), (200, 10, False))
            for right in (0.8, 0.95)
        ),
    )


def claims(draws, generator):
    """Nothing differs: not the models, the five groups of whole clusters, or the nights."""
    nightly = [cf.Rule(metric="accuracy", max_drop=0)]

    def case(number, size, uneven, correlation):
        history, found = [], []
        for night in range(draws):
            frame = clustered_rows(generator, number, size, correlation, uneven=uneven)
            frame = frame.with_columns(site=pl.col("id") % 5, id=pl.col("id") + number * night)
            date = datetime.date(2020, 1, 1) + datetime.timedelta(night)
            ev = frames.evaluate(frame, cluster="id", baseline="old", by="site", as_of=date)
            outcome = cf.check(ev, nightly, history=history)
            history = [*history[-7:], outcome.evaluation]
            kinds = {finding.kind for finding in ev.findings}
            won, failed = bool(ev.comparison.winner), outcome.verdict == "fail"
            found.append([won, "regression" in kinds, "group_gap" in kinds, failed])
        name = f"{number} x {size}{', uneven' * uneven}"
        return [name, correlation, *(f"{share:.1%}" for share in np.mean(found, axis=0))]

    print_table(
        ["False alarms", "Correlation", "A winner", "A regression", "A gap", "A failed night"],
        (
            case(*design, correlation)
            for design in ((20, 10, True), (200, 10, False))
            for correlation in (0.3, 0.6)
        ),
    )


def class_sampled_down(frame, generator):
    weight = np.where(frame["actual"] == 0, 10, 1)
    return frame.with_columns(w=weight).filter(generator.random(len(frame)) < 1 / weight)


def drawn_by_prediction(frame, generator):
    """Every row that is predicted 1 is reviewed, and one in thirty of the others."""
    weight = np.where(frame["predicted"] == 1, 1, 30)
    return frame.with_columns(w=weight).filter(generator.random(len(frame)) < 1 / weight)


def survey(frame, generator):
    """Errors are sought out, so their rows weigh less."""
    wrong = (frame["actual"] != frame["predicted"]).to_numpy()
    weight = (1 + generator.lognormal(0, 1, len(frame))) * np.where(wrong, 1, 2)
    return frame.with_columns(w=weight).filter(generator.random(len(frame)) < 1 / weight)


def one_heavy_row(frame, generator):
    return frame.with_columns(w=np.where(np.arange(len(frame)) == 0, len(frame) / 10, 1))


def weights(draws, generator):
    def case(truths, right, design, rows):
        def draw(classes):
            return design(clustered_rows(generator, rows, 1, 0, right, classes), generator)

        found = [estimates(draw(2), draw(5), weight="w") for _ in range(draws)]
        held = map(coverage, (each.value for each in truths), zip(*found, strict=True))
        return [design.__name__.replace("_", " ").capitalize(), f"{right:.0%}", *held]

    truths = {right: true_values(generator, right) for right in (0.8, 0.95)}
    designs = (
        (class_sampled_down, 1000),
        (drawn_by_prediction, 1500),
        (survey, 1500),
        (one_heavy_row, 400),
    )
    print_table(
        ["Weights", "Right", *TITLES],
        (case(truths[right], right, *design) for design in designs for right in truths),
    )


def review_queues(draws, generator):
    """400 true and 100 false alarms are reviewed, and one in a hundred of 50,000 other rows."""

    def case(misses):
        found = []
        for _ in range(draws):
            flagged, seen = generator.binomial(500, [0.8, misses / 50_000])
            cells = {"actual": [1, 0, 1, 0], "predicted": [1, 1, 0, 0], "w": [1, 1, 100, 100]}
            frame = pl.DataFrame(cells | {"n": [flagged, 500 - flagged, seen, 500 - seen]})
            matrix = frames.count(frame, weight="w", count="n")
            found.append([cf.interval(metric, matrix) for metric in OF_TWO])
        truth = cf.Counts(tp=400, fp=100, fn=misses, tn=50_000 - misses)
        values = [cf.accuracy(truth), cf.recall(truth), cf.f1(truth), cf.mcc(truth)]
        return [f"{cf.recall(truth):.0%}", *map(coverage, values, zip(*found, strict=True))]

    print_table(["Review queue: true recall", *TITLES[:4]], map(case, (20, 70, 150, 400)))


def missing_truth(draws, generator):
    """Truth goes missing whatever was predicted: for single rows, or for whole clusters."""

    def case(number, size, classes):
        def is_called_uneven():
            frame = clustered_rows(generator, number, size, 0.3, classes=classes)
            lacks = (generator.random(number) < 0.4)[frame["id"]]
            frame = frame.with_columns(actual=frame["actual"].scatter(np.flatnonzero(lacks), None))
            ev = frames.evaluate(frame, missing="drop", cluster="id" if size > 1 else None)
            return ev.findings[:1] and ev.findings[0].kind == "uneven_truth"

        share = np.mean([bool(is_called_uneven()) for _ in range(draws)])
        return [f"{number:,} x {size}", classes, f"{share:.1%}"]

    cases = ((300, 1, 2), (3000, 1, 10), (100, 10, 2))
    print_table(["Clusters x rows", "Classes", "Called uneven"], (case(*each) for each in cases))


if __name__ == "__main__":
    tables = {
        each.__name__: each
        for each in (clusters, widths, claims, weights, review_queues, missing_truth)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables))
    parser.add_argument("--draws", type=int, default=600)
    arguments = parser.parse_args()
    for name in arguments.tables:
        tables[name](arguments.draws, np.random.default_rng(0))
