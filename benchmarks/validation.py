"""Validation reports: coverage of the metrics of scores, and false alarms of `compare`."""

import sys

import numpy as np
import polars as pl
from scipy.special import expit

import confusion as cf
from benchmarks.common import coverage, data, print_table
from confusion import frames

DRAWS = int(sys.argv[1]) if __name__ == "__main__" and sys.argv[1:] else 1000
METRICS = [
    cf.gini,
    cf.ks,
    cf.net_benefit(0.2),
    cf.calibration_slope,
    cf.calibration_intercept,
    cf.observed_to_expected,
]
random = np.random.default_rng(0)


def risks(rows, centre, spread, slope=1.0, cluster_size=1):
    """Risks with normal logits. The true logits are `slope` times those, plus a cluster's."""
    clusters = np.arange(rows) // cluster_size
    logits = random.normal(centre, spread, rows)
    of_cluster = random.normal(0, cluster_size > 1, clusters[-1] + 1)[clusters]
    actual = random.random(rows) < expit(slope * logits + of_cluster)
    return pl.DataFrame(
        {
            "actual": actual * 1,
            "risk": expit(logits).round(3).clip(0.001, 0.999),
            "cluster": clusters,
        }
    )


def cases():
    for name, rows, shape in (
        ("100 rows, a third positive", 100, (-1, 1.5)),
        ("1,000 rows, 3% positive", 1000, (-4, 1)),
        ("500 rows, a weak score", 500, (-1.3, 0.3)),
        ("2,000 rows, risks too extreme", 2000, (-2, 2, 0.6)),
        ("100 clusters of 10", 1000, (-1, 1.5, 1, 10)),
    ):
        everyone = risks(2_000_000, *shape)
        whole = cf.count_scores(actual=everyone["actual"], score=everyone["risk"])
        cluster = "cluster" if len(shape) == 4 else None
        samples = [risks(rows, *shape) for _ in range(DRAWS)]
        results = [
            frames.evaluate(sample, score="risk", cluster=cluster, metrics=METRICS)
            for sample in samples
        ]
        of_metrics = [
            coverage(metric(whole), [ev.metrics[metric.name] for ev in results])
            for metric in METRICS
        ]
        tops = [ev.scores.bands[0] for ev in results]
        above = [whole.counts(band.low) for band in tops]
        held = np.mean(
            [b.rate.low <= cf.precision(c) <= b.rate.high for b, c in zip(tops, above, strict=True)]
        )
        yield name, *of_metrics, f"{held:.1%}"


def false_alarms():
    """Real rows, dealt at random into samples that differ by chance alone."""
    compas = pl.read_csv(data("compas.csv"))
    of_compas = {"score": "decile_score", "threshold": 5, "by": "race"}
    hpc = pl.read_csv(data("yardstick_hpc_cv.csv"))
    for name, rows, options, sizes in (
        ("COMPAS, two halves", compas, of_compas, [3600, 3600]),
        ("COMPAS, 3,000 rows against four samples of 200", compas, of_compas, [3000, *[200] * 4]),
        (
            "Four classes, two samples of 300",
            hpc,
            {"actual": "obs", "predicted": "pred"},
            [300, 300],
        ),
    ):
        alarms = []
        for _ in range(DRAWS // 4):
            dealt = np.split(random.permutation(len(rows)), np.cumsum(sizes))[:-1]
            results = {
                str(i): frames.evaluate(rows[part], **options) for i, part in enumerate(dealt)
            }
            alarms.append(bool(cf.compare(results).findings))
        yield name, f"{np.mean(alarms):.1%}"


if __name__ == "__main__":
    print_table(["Case", *(metric.title for metric in METRICS), "Rate in the top band"], cases())
    print_table(["Samples of the same rows", "Reports with any finding"], false_alarms())
