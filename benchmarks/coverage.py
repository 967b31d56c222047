"""How often a 95% interval holds the truth, beside the percentile row bootstrap.

Run from the repository root: python -m benchmarks.coverage [--draws N]
"""

import argparse
import math

import numpy as np

import confusion as cf
from benchmarks.common import print_table

# The true shares of TP, FP, FN and TN.
TWO_CLASSES = {
    "balanced, 75% right": (0.38, 0.13, 0.12, 0.37),
    "balanced, 95% right": (0.45, 0.03, 0.02, 0.50),
    "6% positives": (0.04, 0.02, 0.02, 0.92),
}
TWO_CLASS_METRICS = [cf.accuracy, cf.recall, cf.f1, cf.mcc, cf.kappa, cf.balanced_accuracy]
MANY_CLASS_METRICS = [
    cf.macro(cf.f1),
    cf.macro(cf.precision),
    cf.balanced_accuracy,
    cf.mcc,
    cf.kappa,
]
RESAMPLES = 300


def model(classes, accuracy, generator):
    """True cell shares: classes differ in recall, and each is confused with up to three others."""
    cells = {}
    for k in range(classes):
        missed = (1 - accuracy) * generator.uniform(0.4, 1.6)
        others = (
            k + 1 + generator.choice(classes - 1, min(3, classes - 1), replace=False)
        ) % classes
        cells[k, k] = (1 - missed) / classes
        for other, share in zip(others, generator.dirichlet([2] * len(others)), strict=True):
            cells[k, int(other)] = missed * share / classes
    return np.array(list(cells)), np.array(list(cells.values()))


def matrix_of(pairs, counts):
    actual, predicted = np.repeat(pairs, counts, axis=0).T
    return cf.count(actual=actual, predicted=predicted)


def bootstrap(pairs, counts, generator, classes):
    """Resampled rows' tp, actual and predicted totals, with a column for each class."""
    drawn = generator.multinomial(counts.sum(), counts / counts.sum(), RESAMPLES).astype(float)
    totals = np.zeros((3, RESAMPLES, classes))
    right = pairs[:, 0] == pairs[:, 1]
    for total, column, cells in zip(totals, (0, 0, 1), (drawn * right, drawn, drawn), strict=True):
        np.add.at(total.T, pairs[:, column], cells.T)
    return totals


def bootstrap_macro_f1(tp, actual, predicted):
    return np.nanmean(2 * tp / (actual + predicted), axis=1)


def bootstrap_mcc(tp, actual, predicted):
    n = actual.sum(axis=1)
    spread = (n**2 - (actual**2).sum(axis=1)) * (n**2 - (predicted**2).sum(axis=1))
    return (n * tp.sum(axis=1) - (actual * predicted).sum(axis=1)) / np.sqrt(spread)


def held(pairs, shares, rows, metrics, peer, draws, generator):
    """For each metric and then the bootstrap, over the draws in which the value is defined."""
    classes = int(pairs.max()) + 1
    truth = cf.count(actual=pairs[:, 0], predicted=pairs[:, 1], weights=shares)
    metrics = [cf.for_class(m, 1) if isinstance(m, cf.CountsMetric) else m for m in metrics]
    true_values = [metric(truth) for metric in metrics]
    found = [[] for _ in range(len(metrics) + 1)]
    for counts in generator.multinomial(rows, shares, draws):
        matrix = matrix_of(pairs, counts)
        for results, metric, value in zip(found, metrics, true_values, strict=False):
            if (estimate := cf.interval(metric, matrix)).method:
                results.append(estimate.low <= value <= estimate.high)
        if not math.isnan(peer[0](matrix)):
            with np.errstate(all="ignore"):
                resampled = peer[1](*bootstrap(pairs, counts, generator, classes))
            low, high = np.nanquantile(resampled, [0.025, 0.975])
            found[-1].append(low <= peer[0](truth) <= high)
    return [f"{np.mean(each):.1%}" for each in found]


def score_coverage(rows, prevalence, separation, draws, generator):
    def sample(n):
        actual = generator.random(n) < prevalence
        return cf.count_scores(actual=actual, score=generator.normal(size=n) + separation * actual)

    metrics, truth = (cf.roc_auc, cf.average_precision), sample(3_000_000)
    samples = [sample(rows) for _ in range(draws)]
    results = []
    for metric in metrics:
        value, estimates = metric(truth), (cf.interval(metric, each) for each in samples)
        results.append(f"{np.mean([e.low <= value <= e.high for e in estimates if e.defined]):.1%}")
    return [f"{cf.roc_auc(truth):.2f}", *results]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=2000)
    draws, generator = parser.parse_args().draws, np.random.default_rng(0)

    pairs, peer = np.array([(1, 1), (0, 1), (1, 0), (0, 0)]), (cf.mcc, bootstrap_mcc)
    print_table(
        ["Two classes", "Rows", *(m.title for m in TWO_CLASS_METRICS), "MCC by bootstrap"],
        (
            [name, n, *held(pairs, shares, n, TWO_CLASS_METRICS, peer, draws, generator)]
            for name, shares in TWO_CLASSES.items()
            for n in (30, 100, 1000)
        ),
    )

    def many(classes, accuracy):
        times = draws if classes < 100 else draws // 2 if classes < 1000 else draws // 8
        pairs, shares = model(classes, accuracy, generator)
        peer = cf.macro(cf.f1), bootstrap_macro_f1
        found = held(pairs, shares, 20 * classes, MANY_CLASS_METRICS, peer, times, generator)
        return [f"{classes:,}", f"{accuracy:.0%}", times, *found]

    print_table(
        [
            "Classes",
            "Right",
            "Draws",
            *(m.title for m in MANY_CLASS_METRICS),
            "Macro F1 by bootstrap",
        ],
        (many(k, accuracy) for k in (3, 4, 10, 100, 1000) for accuracy in (0.7, 0.95)),
    )
    print_table(
        ["Rows with scores", "Positives", "True AUC", "ROC AUC", "Average precision"],
        (
            [n, f"{share:.0%}", *score_coverage(n, share, separation, draws, generator)]
            for n, share in ((30, 0.5), (200, 0.1), (1000, 0.3))
            for separation in (1, 2.5)
        ),
    )


if __name__ == "__main__":
    main()
