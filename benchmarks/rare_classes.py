"""How often intervals hold where classes have few rows, and how often none is shown.

Run from the repository root: python -m benchmarks.rare_classes [--draws N]
"""

import argparse

import numpy as np
import polars as pl

import confusion as cf
from benchmarks.common import coverage, data, print_table
from benchmarks.coverage import matrix_of, model

METRICS = [
    cf.balanced_accuracy,
    cf.macro(cf.f1),
    cf.macro(cf.precision, "skip"),
    cf.weighted(cf.f1),
    cf.mcc,
    cf.mutual_information,
    cf.cramers_v,
    cf.confusion_entropy,
]
SLOW = METRICS[-3:]  # each is worked out again for every unit that is left out


def long_tailed(classes, generator):
    """True cell shares. The commonest class has 100 times the rows of the rarest."""
    pairs, shares = model(classes, 0.75, generator)
    shares = shares * 100.0 ** (-pairs[:, 0] / (classes - 1))
    return pairs, shares / shares.sum()


def long_tail_samples(classes, rows, draws, generator):
    pairs, shares = long_tailed(classes, generator)
    truth = cf.count(actual=pairs[:, 0], predicted=pairs[:, 1], weights=shares)
    return truth, [matrix_of(pairs, each) for each in generator.multinomial(rows, shares, draws)]


def imagenet_samples(rows_a_class, fixed, draws, generator):
    """The whole file is the truth. It has 50 rows of each class."""
    actual, predicted = pl.read_csv(data("imagenet.csv")).sort("actual")[:, :2].to_numpy().T

    def sample():
        rows = generator.integers(len(actual), size=1000 * rows_a_class)
        if fixed:
            rows = np.arange(len(rows)) % 1000 * 50 + rows % 50
        return cf.count(actual=actual[rows], predicted=predicted[rows])

    return cf.count(actual=actual, predicted=predicted), [sample() for _ in range(draws)]


def row(truth, samples):
    def some(metric):
        return samples[: max(4000 // len(truth.labels), 10)] if metric in SLOW else samples

    return [coverage(m(truth), [cf.interval(m, each) for each in some(m)]) for m in METRICS]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=400)
    draws, generator = parser.parse_args().draws, np.random.default_rng(0)
    titles = [metric.title for metric in METRICS]
    print_table(
        ["ImageNet: rows a class", *titles],
        (
            [
                f"{n}{'' if fixed else ' on average'}",
                *row(*imagenet_samples(n, fixed, draws // 2, generator)),
            ]
            for n in (2, 5, 20)
            for fixed in (True, False)
        ),
    )
    print_table(
        ["Long-tailed classes", "Rows", *titles],
        (
            [f"{k:,}", f"{k * n:,}", *row(*long_tail_samples(k, k * n, draws, generator))]
            for k in (20, 77, 1000)
            for n in (2, 5, 13, 50)
        ),
    )


if __name__ == "__main__":
    main()
