"""Each case beside its peer, in one run, with a check that their answers agree.

Run from the repository root: python -m benchmarks.speed [CASE...]
"""

import itertools
import sys
import timeit

import numpy as np
import polars as pl
import pycm
import rapidstats
from fairlearn.metrics import MetricFrame
from scipy.sparse import csr_array
from sklearn import metrics as sk
from sklearn.preprocessing import MultiLabelBinarizer
from sliceline.slicefinder import Slicefinder

import confusion as cf
from benchmarks.common import data, print_table
from benchmarks.probabilities import model
from confusion import frames


def predictions(rows, classes, seed=0):
    generator = np.random.default_rng(seed)
    actual, guess = generator.integers(classes, size=(2, rows))
    return actual, np.where(generator.random(rows) < 0.75, actual, guess)


def numpy_integers():
    y, p = predictions(10_000_000, 10)
    return (
        lambda: cf.count(actual=y, predicted=p).to_table(),
        lambda: sk.confusion_matrix(y, p),
    )


def polars_booleans():
    y, p = (pl.Series(each == 1) for each in predictions(10_000_000, 2))

    def theirs():
        found = rapidstats.metrics.confusion_matrix(y, p)
        return [[found.tn, found.fp], [found.fn, found.tp]]

    return lambda: cf.count(actual=y, predicted=p).to_table(), theirs


def short_lists():
    y, p = (each.tolist() for each in predictions(100, 3))
    return (
        lambda: cf.macro(cf.f1)(cf.count(actual=y, predicted=p)),
        lambda: sk.f1_score(y, p, average="macro"),
    )


def fifty_groups():
    y, p = predictions(1_000_000, 5)
    names, sites = (
        pl.Series(list("abcde")) + "_class",
        pl.Series([f"site {i:02}" for i in range(50)]),
    )
    site = np.random.default_rng(1).integers(50, size=len(y))
    frame = pl.DataFrame({"y": names.gather(y), "p": names.gather(p), "site": sites.gather(site)})
    columns = [frame[name].to_numpy() for name in frame.columns]
    scores = {"precision": sk.precision_score, "recall": sk.recall_score, "f1": sk.f1_score}
    macro = {name: lambda y, p, f=f: f(y, p, average="macro") for name, f in scores.items()}

    def ours():
        groups = frames.count_by(frame, actual="y", predicted="p", by="site")
        return frames.table(groups, [cf.macro(cf.lookup(name)) for name in scores]).drop("site")

    return (
        ours,
        lambda: (
            MetricFrame(
                metrics=macro, y_true=columns[0], y_pred=columns[1], sensitive_features=columns[2]
            ).by_group
        ),
    )


def seven_intervals():
    # Two samples in turn would still hit our small cache of draws, so there are many.
    samples = [
        [pl.Series(each == 1) for each in predictions(100_000, 2, seed)] for seed in range(20)
    ]
    names = {"tpr": cf.recall, "tnr": cf.specificity, "precision": cf.precision, "npv": cf.npv}
    names |= {"acc": cf.accuracy, "fbeta": cf.f1, "mcc": cf.mcc}
    turn = itertools.cycle(samples)

    def ours():
        y, p = next(turn)
        counts = cf.count(actual=y, predicted=p).counts(True)
        return [(e.low, e.high) for e in (cf.interval(m, counts) for m in names.values())]

    def theirs():
        found = rapidstats.Bootstrap(iterations=1000, seed=0).confusion_matrix(*samples[0])
        return [getattr(found, name)[::2] for name in names]

    return ours, theirs


def imagenet():
    y, p = (column.to_numpy() for column in pl.read_csv(data("imagenet.csv")))

    def ours():
        found = cf.evaluate(cf.count(actual=y, predicted=p)).metrics
        return [found[name].value for name in ("accuracy", "kappa", "macro(f1)")]

    def theirs():
        found = pycm.ConfusionMatrix(y, p)
        return [found.Overall_ACC, found.Kappa, found.F1_Macro]

    return ours, theirs


def thousand_probabilities():
    y, values = model(np.random.default_rng(0), 50_000, 1000)
    values, labels = values.astype(np.float32), range(1000)

    def ours():
        p = cf.count_probabilities(actual=y, probabilities=values, labels=labels)
        return [cf.log_loss(p), cf.top_k_accuracy(5)(p), cf.macro(cf.roc_auc)(p)]

    return ours, lambda: [
        sk.log_loss(y, values),
        sk.top_k_accuracy_score(y, values, k=5),
        sk.roc_auc_score(y, values, multi_class="ovr"),
    ]


def hundred_labels(form=lambda table: table, for_the_peer=lambda y, p: (y, p)):
    generator = np.random.default_rng(0)
    y = generator.random((1_000_000, 100), np.float32) < 0.05
    p = y ^ (generator.random(y.shape, np.float32) < np.where(y, 0.2, 0.01))
    y, p = form(y.astype(np.int8)), form(p.astype(np.int8))
    metrics = (cf.precision, cf.recall, cf.f1)

    def ours():
        ml = cf.count_multilabel(actual=y, predicted=p)
        each = np.transpose([list(cf.per_class(m, ml).values()) for m in metrics]).tolist()
        averages = (cf.micro, cf.macro, cf.weighted, lambda m: cf.samples(m, "zero"))
        return each + [[average(m)(ml) for m in metrics] for average in averages]

    def theirs():
        found = sk.classification_report(*for_the_peer(y, p), output_dict=True, zero_division=0)
        return [list(row.values())[:3] for row in found.values()]

    return ours, theirs


def sparse_labels():
    return hundred_labels(csr_array)


def sets_of_labels():
    """The peer takes no sets, so its time includes its own way to make a table of them."""

    def as_sets(table):
        rows = csr_array(table)
        return [set(row.tolist()) for row in np.split(rows.indices, rows.indptr[1:-1])]

    binarizer = MultiLabelBinarizer(classes=range(100), sparse_output=True)
    return hundred_labels(as_sets, lambda y, p: map(binarizer.fit_transform, (y, p)))


def weak_slices():
    """The peer takes categories only, so the numbers come cut. At 1M rows it asks for 25 GB."""
    generator = np.random.default_rng(0)
    table = generator.integers(10, size=(100_000, 20))
    weak = (table[:, 3] == 9) & (table[:, 7] == 0)
    wrong = generator.random(len(table)) < 0.1 + 0.3 * weak
    actual = generator.integers(3, size=len(table))
    frame = pl.DataFrame(table).with_columns(actual=actual, predicted=(actual + wrong) % 3)

    def ours():
        first = frames.evaluate(frame, explore="column_*").slices[0]
        return [int(each.column.removeprefix("column_")) for each in first.where]

    def theirs():
        found = Slicefinder(alpha=0.99, k=5, max_l=2, verbose=False).fit(table, wrong * 1.0)
        return [i for i, value in enumerate(found.top_slices_[0]) if value is not None]

    return ours, theirs


# The work, its peer, the target, the case, and how closely the answers must agree.
CASES = [
    (
        "`cf.count`, 10M NumPy integers, 10 classes",
        "scikit-learn `confusion_matrix`",
        60,
        numpy_integers,
        0,
    ),
    ("`cf.count`, 10M Polars booleans", "rapidstats `confusion_matrix`", 60, polars_booleans, 0),
    ("Count and macro F1, lists of 100", "scikit-learn `f1_score`", 40, short_lists, 1e-12),
    (
        "Three macro metrics, 50 groups, 1M text labels",
        "fairlearn `MetricFrame`",
        400,
        fifty_groups,
        1e-12,
    ),
    (
        "Count and seven intervals, 100,000 booleans",
        "rapidstats bootstrap, 1,000 draws",
        300,
        seven_intervals,
        1e-3,
    ),
    ("`cf.evaluate` on ImageNet, with intervals", "PyCM `ConfusionMatrix`", 30, imagenet, 1e-12),
    (
        "Log loss, top-5 and macro AUC, 50,000 rows by 1,000 classes",
        "scikit-learn's three calls",
        12,
        thousand_probabilities,
        1e-4,
    ),
    (
        "Each label's metrics and four averages, 1M rows by 100 labels",
        "scikit-learn `classification_report`",
        10,
        hundred_labels,
        1e-9,
    ),
    ("The same, as sparse arrays", "scikit-learn `classification_report`", 10, sparse_labels, 1e-9),
    ("The same, as sets", "`MultiLabelBinarizer`, and the same", 10, sets_of_labels, 1e-9),
    ("The worst slice, 100,000 rows by 20 columns", "sliceline `Slicefinder`", 20, weak_slices, 0),
]


def seconds(function):
    """The best of a few rounds, each of at least a fifth of a second."""
    timer = timeit.Timer(function)
    calls, first = timer.autorange()
    return min(first, *timer.repeat(4 if first < 3 else 1, calls)) / calls


def measure(work, peer, target, case, tolerance):
    ours, theirs = case()
    np.testing.assert_allclose(np.array(ours()), np.array(theirs(), float), rtol=0, atol=tolerance)
    mine, other = seconds(ours), seconds(theirs)
    ratio = f"{other / mine:,.0f}x" + " (missed)" * (other / mine < target)
    return work, peer, f"{float(f'{1000 * mine:.3g}'):,g} ms", ratio, f"{target}x"


if __name__ == "__main__":
    chosen = [case for case in CASES if case[3].__name__ in sys.argv[1:]] or CASES
    print_table(["Work", "Peer", "Ours", "Faster by", "Target"], (measure(*c) for c in chosen))
