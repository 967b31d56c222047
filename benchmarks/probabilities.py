"""Intervals for the metrics of probabilities, and how often a model is called miscalibrated.

Run from the repository root: python -m benchmarks.probabilities [--draws N]
"""

import argparse

import numpy as np
import polars as pl
from scipy.special import softmax

import confusion as cf
from benchmarks.common import coverage, print_table
from confusion import frames

METRICS = [
    cf.log_loss,
    cf.brier,
    cf.top_k_accuracy(2),
    cf.calibration_error,
    cf.macro(cf.roc_auc),
    cf.macro(cf.average_precision),
]


def model(generator, rows, classes, sharpen=1.0):
    """Actual classes, and probabilities that are calibrated unless sharpened."""
    ease = generator.uniform(0.5, 1.5, (rows, 1)) * (1 + np.log(classes) / 2)
    logits = ease * generator.normal(size=(rows, classes))
    actual = (logits + generator.gumbel(size=logits.shape)).argmax(axis=1)
    return actual, softmax(sharpen * logits, axis=1)


def counted(generator, rows, classes, sharpen):
    actual, values = model(generator, rows, classes, sharpen)
    return cf.count_probabilities(actual=actual, probabilities=values, labels=range(classes))


def intervals(classes, rows, sharpen, draws, generator):
    truth = cf.merge(counted(generator, 4 * 10**6 // classes, classes, sharpen) for _ in range(5))
    samples = [counted(generator, rows, classes, sharpen) for _ in range(draws)]
    values = {metric: metric(truth) for metric in METRICS}
    values[cf.calibration_error] *= sharpen != 1
    held = (coverage(v, [cf.interval(m, each) for each in samples]) for m, v in values.items())
    return [classes, f"{rows:,}", "too sure" if sharpen != 1 else "calibrated", *held]


def called_miscalibrated(classes, rows, copies, sharpen, draws, generator):
    def found():
        actual, values = model(generator, rows // copies, classes, sharpen)
        frame = pl.DataFrame(values).with_columns(actual=actual).with_row_index("id")
        cluster = "id" if copies > 1 else None
        ev = frames.evaluate(pl.concat([frame] * copies), probabilities="column_*", cluster=cluster)
        return any(finding.kind.startswith("miscalibrated") for finding in ev.findings)

    return f"{np.mean([found() for _ in range(draws)]):.1%}"


def log_loss_with_wrong_labels(rows, margin, draws, generator):
    """A confident model of two classes, whose logits are about `margin`, and 1% wrong labels."""

    def sample(size):
        logits = generator.normal(margin, margin / 4, size)
        actual = 1 * (generator.random(size) >= 0.01)
        return cf.count_probabilities(
            actual=actual, probabilities=logits, labels=[0, 1], logits=True
        )

    estimates = [cf.interval(cf.log_loss, sample(rows)) for _ in range(draws)]
    return [f"{rows:,}", margin, coverage(cf.log_loss(sample(2 * 10**6)), estimates)]


def lines(rows, draws, generator):
    found = [cf.evaluate(counted(generator, rows, 2, 2)).calibration for _ in range(draws)]
    ratios = [each.observed_to_expected for each in found]
    return [f"{rows:,}", coverage(0.5, [each.slope for each in found]), coverage(1, ratios)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=600)
    draws, generator = parser.parse_args().draws, np.random.default_rng(0)
    print_table(
        ["Classes", "Rows", "Model", *(metric.title for metric in METRICS)],
        (
            intervals(classes, rows, sharpen, draws // (1 + classes // 40), generator)
            for classes, rows in ((3, 100), (3, 2000), (10, 1000), (100, 5000))
            for sharpen in (1, 1.6)
        ),
    )
    print_table(
        ["Rows with 1% wrong labels", "Logits of about", "Log loss"],
        (
            log_loss_with_wrong_labels(rows, margin, draws, generator)
            for rows in (200, 1000)
            for margin in (5, 10)
        ),
    )
    print_table(
        ["Rows of two classes", "Calibration slope", "Observed / expected"],
        (lines(rows, draws, generator) for rows in (100, 2000)),
    )
    print_table(
        ["Called miscalibrated", "If calibrated", "If its logits are 1.6 times too large"],
        (
            [
                f"{classes} classes, {rows:,} rows{f' in clusters of {copies}' * (copies > 1)}",
                *(
                    called_miscalibrated(classes, rows, copies, sharpen, draws // 2, generator)
                    for sharpen in (1, 1.6)
                ),
            ]
            for classes, rows, copies in ((2, 200, 1), (2, 2000, 1), (10, 1000, 1), (3, 2000, 10))
        ),
    )


if __name__ == "__main__":
    main()
