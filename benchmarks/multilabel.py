"""Intervals over several labels a row that go together, and differences between equal models.

Run from the repository root: python -m benchmarks.multilabel [--draws N]
"""

import argparse

import numpy as np
import polars as pl
from scipy.special import ndtri

import confusion as cf
from benchmarks.common import coverage, print_table
from confusion import frames

METRICS = [
    cf.subset_accuracy,
    cf.hamming_loss,
    cf.micro(cf.f1),
    cf.macro(cf.f1),
    cf.micro(cf.false_positive_rate),
    cf.macro(cf.mcc),
    cf.samples(cf.f1, "skip"),
]


def tagged(generator, rows, labels, correlation, models=1):
    """Actual labels, then each model's. The labels of a row, and its errors, share a cause."""

    def shared():
        own, common = generator.normal(size=(rows, labels)), generator.normal(size=(rows, 1))
        return np.sqrt(1 - correlation) * own + np.sqrt(correlation) * common

    shares = np.geomspace(0.3, 0.03, labels)
    actual = shared() < ndtri(shares)
    wrong = np.where(actual, ndtri(0.2), ndtri(0.2 * shares))
    return actual, *(actual ^ (shared() < wrong) for _ in range(models))


def counted(generator, *design):
    actual, predicted = tagged(generator, *design)
    return cf.count_multilabel(actual=actual, predicted=predicted)


def intervals(rows, labels, correlation, draws, generator):
    truth = counted(generator, 10**7 // labels, labels, correlation)
    samples = [counted(generator, rows, labels, correlation) for _ in range(draws)]
    held = (coverage(m(truth), [cf.interval(m, each) for each in samples]) for m in METRICS)
    return [labels, f"{rows:,}", correlation, *held]


def as_frame(*sides):
    names = ("actual", "predicted", "old")
    columns = zip(names, sides, strict=False)
    return pl.DataFrame({f"{n}_{i}": x for n, side in columns for i, x in enumerate(side.T)})


def differences(rows, labels, correlation, draws, generator):
    def found():
        frame = as_frame(*tagged(generator, rows, labels, correlation, models=2))
        patterns = {"actual": "actual_*", "predicted": "predicted_*", "baseline": "old_*"}
        comparison = frames.evaluate(frame, multilabel=True, metrics=METRICS, **patterns).comparison
        apart = (comparison.differences[metric.name] for metric in METRICS)
        return [*(not d.low <= 0 <= d.high for d in apart), bool(comparison.regressions)]

    shares = np.mean([found() for _ in range(draws)], axis=0)
    return [labels, f"{rows:,}", correlation, *(f"{share:.1%}" for share in shares)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=600)
    draws, generator = parser.parse_args().draws, np.random.default_rng(0)
    titles = ["Rows", "Correlation", *(metric.title for metric in METRICS)]
    print_table(
        ["Labels", *titles],
        (
            intervals(rows, labels, correlation, draws, generator)
            for rows, labels in ((200, 5), (2000, 5), (300, 30))
            for correlation in (0, 0.6)
        ),
    )
    print_table(
        ["Equal models called unequal: labels", *titles, "A regression"],
        (differences(500, 8, correlation, draws // 2, generator) for correlation in (0, 0.6)),
    )


if __name__ == "__main__":
    main()
