import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics as peer
from statsmodels.stats.proportion import proportion_confint

import confusion as cf
from benchmarks.common import share_held
from benchmarks.multilabel import METRICS, counted, tagged
from tests.helpers import refused


def sets_of(table):
    return [set(np.flatnonzero(row).tolist()) for row in table]


@pytest.mark.parametrize("weighted", [False, True])
def test_against_scikit_learn(weighted):
    generator = np.random.default_rng(0)
    y, p = tagged(generator, 800, 7, 0.4)
    w = generator.integers(4, size=800) / 3 if weighted else None
    ml = cf.count_multilabel(actual=y, predicted=p, weights=w)
    each = peer.multilabel_confusion_matrix(y, p, sample_weight=w).reshape(-1, 4)
    found = [[c.tn, c.fp, c.fn, c.tp] for c in map(ml.counts, ml.labels)]
    assert np.array(found) == pytest.approx(each)
    expected = {
        cf.subset_accuracy: peer.accuracy_score(y, p, sample_weight=w),
        cf.hamming_loss: peer.hamming_loss(y, p, sample_weight=w),
    }
    for ours, theirs in (
        (cf.f1, peer.f1_score),
        (cf.precision, peer.precision_score),
        (cf.jaccard, peer.jaccard_score),
    ):
        averages = (cf.micro(ours), cf.macro(ours), cf.weighted(ours), cf.samples(ours, "zero"))
        for metric in averages:
            how = metric.name.partition("(")[0]
            expected[metric] = theirs(y, p, average=how, sample_weight=w, zero_division=0)
    expected[cf.macro(cf.specificity)] = np.mean(each[:, 0] / each[:, :2].sum(axis=1))
    for metric, value in expected.items():
        estimate = cf.interval(metric, ml)
        assert metric(ml) == estimate.value == pytest.approx(value), metric
        assert value - 0.08 < estimate.low < value < estimate.high < value + 0.08, metric
        assert pickle.loads(pickle.dumps(metric)) == cf.lookup(metric.name) == metric


def test_every_form_gives_the_same_counts():
    y, p = tagged(np.random.default_rng(1), 200, 4, 0)
    expected = cf.count_multilabel(actual=y, predicted=p)
    for form in (
        sets_of,
        lambda table: list(map(sorted, sets_of(table))),
        lambda table: table.astype(int).tolist(),
        lambda table: table.astype(np.float32),
        sparse.csr_array,
        lambda table: pd.DataFrame(table).iloc[:, ::-1],
    ):
        assert cf.count_multilabel(actual=y, predicted=form(p)) == expected
    parts = (
        cf.count_multilabel(actual=sets_of(y[i::9]), predicted=sets_of(p[i::9])) for i in range(9)
    )
    assert cf.merge(parts) == pickle.loads(pickle.dumps(expected))


@pytest.mark.parametrize("shape", [(1, 3), (9, 1), (50_001, 13)])
@pytest.mark.parametrize("dtype", [bool, "int8", "uint64", "float32"])
def test_dense_tables_of_any_shape_and_type_count_as_sparse_ones(shape, dtype):
    y, p = np.random.default_rng(0).random((2, *shape)) < 0.3
    dense = cf.count_multilabel(actual=y.astype(dtype), predicted=np.asfortranarray(p, dtype))
    assert dense == cf.count_multilabel(actual=sparse.csr_array(y), predicted=sparse.csr_array(p))
    assert cf.hamming_loss(dense) == pytest.approx((y != p).mean())


@pytest.mark.parametrize("value", [2, -1, 0.5, np.nan])
def test_a_table_holds_only_zero_and_one(value):
    with pytest.raises(ValueError, match="only 0 and 1"):
        cf.count_multilabel(actual=np.eye(2), predicted=np.array([[1, 0], [0, value]]))


def test_a_row_without_labels_is_right_and_has_no_f1():
    ml = cf.count_multilabel(actual=[{"a"}, set()], predicted=[["a", "b", "a"], []])
    assert (cf.subset_accuracy(ml), cf.hamming_loss(ml)) == (0.5, 0.25)
    assert math.isnan(cf.samples(cf.f1)(ml))
    assert cf.samples(cf.f1, "skip")(ml) == pytest.approx(2 / 3)
    assert cf.per_class(cf.precision, ml) == {"a": 1, "b": 0}


def test_copies_of_a_label_add_no_certainty():
    y, p = tagged(np.random.default_rng(2), 4000, 1, 0)
    one = cf.interval(cf.f1, cf.count_multilabel(actual=y, predicted=p).counts(0))
    copies = cf.count_multilabel(actual=np.tile(y, 9), predicted=np.tile(p, 9))
    for metric in (cf.micro(cf.f1), cf.macro(cf.f1)):
        found = cf.interval(metric, copies)
        assert found.high - found.low == pytest.approx(one.high - one.low, rel=0.03)


def test_intervals_hold_where_labels_go_together():
    generator = np.random.default_rng(3)
    truth = counted(generator, 200_000, 10, 0.6)
    samples = [counted(generator, 400, 10, 0.6) for _ in range(150)]
    for metric in METRICS:
        assert share_held(metric(truth), [cf.interval(metric, each) for each in samples]) > 0.89


def test_ten_thousand_labels():
    rows = [{i % 10_000, (7 * i + 1) % 10_000} for i in range(30_000)]
    ml = cf.count_multilabel(actual=rows, predicted=[{min(row)} for row in rows])
    assert cf.micro(cf.recall)(ml) == pytest.approx(0.5)
    assert cf.hamming_loss(ml) == pytest.approx(1e-4)


@pytest.mark.parametrize(
    ("actual", "predicted", "cause"),
    [
        (["a;b"], ["a"], "Split joined text"),
        ([{"a"}], [None], "a set or a list"),
        ([{"a"}], [{"a"}, set()], "actual has 1"),
        ([{"a"}], [{1}], "mix text"),
        (np.eye(2), np.full((2, 2), 0.5), "Cut probabilities"),
        ([[0, 1, 0], [1, 0]], [[0], [1]], "0 or 1 more than once"),
        ([[0, 1], []], [[0], [1]], "as sets"),
        ([[0], [1]], [[0.2, 0.8], [0.6, 0.4]], "probabilities"),
        (np.eye(2), np.eye(2, 3), "same columns"),
    ],
)
def test_what_cannot_be_counted(actual, predicted, cause):
    with refused(cause):
        cf.count_multilabel(actual=actual, predicted=predicted)


def test_plain_accuracy_is_refused_with_the_names_of_its_meanings():
    ml = cf.count_multilabel(actual=[{"a"}], predicted=[{"a"}])
    for use in (lambda: cf.accuracy(ml), lambda: cf.evaluate(ml, metrics="accuracy")):
        with refused("subset_accuracy, hamming_loss.*samples"):
            use()


def test_an_average_that_uses_true_negatives_has_the_interval_of_its_proportion():
    generator = np.random.default_rng(4)
    y = generator.random((20_000, 4)) < 0.3
    p = y ^ (generator.random(y.shape) < 0.2)
    expected = proportion_confint((p & ~y).sum(), (~y).sum())
    for average in (cf.micro, cf.macro):
        found = cf.interval(
            average(cf.false_positive_rate), cf.count_multilabel(actual=y, predicted=p)
        )
        assert [found.low, found.high] == pytest.approx(expected, abs=2e-4)


def test_an_empty_row_does_not_turn_marks_into_labels():
    ml = cf.count_multilabel(
        actual=[[0, 1, 0], [1, 0, 0], []], predicted=[[1, 0, 0], [0, 0, 1], []]
    )
    assert (ml.labels, cf.subset_accuracy(ml)) == ((0, 1, 2), 1 / 3)
