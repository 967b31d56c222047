import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.special import logit, softmax
from sklearn import metrics as peer
from statsmodels.stats.proportion import proportion_confint

import confusion as cf
from benchmarks.probabilities import model
from tests.helpers import kinds, refused


def counted(actual, probabilities, labels=None, **options):
    labels = labels or list(range(np.shape(probabilities)[1]))
    return cf.count_probabilities(
        actual=actual, probabilities=probabilities, labels=labels, **options
    )


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [3, 12])
def test_against_scikit_learn(classes, weighted):
    generator = np.random.default_rng(classes)
    y, values = model(generator, 1500, classes)
    w = generator.exponential(size=1500) if weighted else None
    p, one_hot = counted(y, values, weights=w), np.eye(classes)[y]
    expected = {
        cf.log_loss: peer.log_loss(y, values, sample_weight=w),
        cf.brier: peer.brier_score_loss(y, values, sample_weight=w),
        cf.top_k_accuracy(2): peer.top_k_accuracy_score(y, values, k=2, sample_weight=w),
        cf.accuracy: peer.accuracy_score(y, values.argmax(axis=1), sample_weight=w),
    }
    for ours, theirs in (
        (cf.roc_auc, peer.roc_auc_score),
        (cf.average_precision, peer.average_precision_score),
    ):
        each = theirs(one_hot, values, average=None, sample_weight=w)
        assert list(cf.per_class(ours, p).values()) == pytest.approx(each, abs=1e-9)
        for average in (cf.macro, cf.weighted):
            how = average.__name__
            expected[average(ours)] = theirs(one_hot, values, average=how, sample_weight=w)
    for metric, value in expected.items():
        found = cf.interval(metric, p)
        assert metric(p) == found.value == pytest.approx(value, abs=1e-9), metric
        assert found.low < value < found.high, metric
        assert pickle.loads(pickle.dumps(metric)) == cf.lookup(metric.name) == metric


def test_two_classes_from_one_column_or_from_both():
    y, values = model(np.random.default_rng(0), 500, 2)
    for p in (counted(y, values), counted(y, values[:, 1], [0, 1])):
        assert cf.brier(p) == pytest.approx(peer.brier_score_loss(y, values[:, 1]))
        assert cf.log_loss(p) == pytest.approx(peer.log_loss(y, values))


def test_calibration_error_by_its_definition():
    y, values = model(np.random.default_rng(1), 30_000, 5, sharpen=1.5)
    sure, right = values.max(axis=1), values.argmax(axis=1) == y
    gaps = np.bincount(np.minimum(sure * 15, 14).astype(int), right - sure)
    assert cf.calibration_error(counted(y, values)) == pytest.approx(np.abs(gaps).sum() / 30_000)


def test_certainty_falls_in_the_end_bins_and_zero_is_clipped_with_a_warning():
    y, values = [1, 1, 0, 1], [1.0, 1.0, 0.0, 0.0]
    with pytest.warns(UserWarning, match="In 1 row"):
        p = counted(y, values, [0, 1])
    assert cf.log_loss(p) == pytest.approx(peer.log_loss(y, values))
    assert cf.calibration_error(p) == pytest.approx(0.25)
    assert [(b.high, b.support.rows) for b in cf.evaluate(p).calibration.bins] == [
        (1 / 15, 2),
        (1, 2),
    ]


def test_a_tie_counts_by_its_share():
    assert cf.top_k_accuracy(2)(counted([0, 3], [[0.2] * 5] * 2)) == pytest.approx(0.4)


def test_top_1_without_ties_has_wilsons_interval():
    y, values = model(np.random.default_rng(2), 80, 4)
    found = cf.interval(cf.top_k_accuracy(1), counted(y, values))
    right = (values.argmax(axis=1) == y).sum()
    assert [found.low, found.high] == pytest.approx(proportion_confint(right, 80, method="wilson"))


def test_a_class_without_rows_has_no_auc():
    p = counted([0, 1, 1], [[0.7, 0.2, 0.1], [0.1, 0.8, 0.1], [0.2, 0.3, 0.5]])
    assert math.isnan(cf.per_class(cf.roc_auc, p)[2])
    assert math.isnan(cf.macro(cf.roc_auc)(p))
    assert cf.evaluate(p).metrics["macro(roc_auc, undefined='skip')"].value == 1


def test_columns_go_by_their_labels():
    y, values = model(np.random.default_rng(3), 200, 3)
    names, order = np.array(["hen", "cat", "dog"]), [2, 0, 1]
    plain = counted(names[y], values, list(names))
    frame = pd.DataFrame(values[:, order], columns=[f"p_{name}" for name in names[order]])
    assert counted(names[y], frame, list(names)) == plain
    turned = counted(names[y], values[:, order], list(names[order]))
    assert cf.per_class(cf.roc_auc, turned + plain) == cf.per_class(cf.roc_auc, plain)
    with refused("not called after"):
        counted(names[y], pl.DataFrame(values), list(names))


def test_logits():
    logits = np.random.default_rng(4).normal(size=(50, 3))
    y = np.arange(50) % 3
    assert counted(y, logits, logits=True) == counted(y, softmax(logits, axis=1))


def test_parts_add_to_the_whole_though_the_grid_gets_coarser():
    y, values = model(np.random.default_rng(5), 60_000, 3)
    whole = counted(y, values)
    parts = [counted(y[i::7], values[i::7]) for i in range(7)]
    assert cf.merge(parts) == cf.merge(parts[::-1]) == pickle.loads(pickle.dumps(whole))
    exact = peer.roc_auc_score(y, values, multi_class="ovr")
    assert cf.macro(cf.roc_auc)(whole) == pytest.approx(exact, abs=1e-6)
    with refused("same classes"):
        whole + counted([0], [[0.5, 0.5]])


@pytest.mark.parametrize(
    "values",
    [
        [[0.33, 0.33, 0.33]],
        np.array([[0.3, 0.3, 0.4]], np.float16),
        np.array([[1, 1, 1]], np.float32) / 3,
    ],
)
def test_rounding_is_no_reason_to_refuse(values):
    assert cf.log_loss(counted([0], values)) == pytest.approx(-math.log(values[0][0]))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([[0.9, 0.8, 0.1]], "--logits.*--multilabel"),
        ([[0.331, 0.331, 0.331]], "add up to 0.993"),
        ([[2.0, -1.0, 0.0]], "--logits"),
        ([[math.nan, 0.5, 0.5]], "position 0: nan"),
        ([[0.5, 0.5]], "a column for each of the 3 labels"),
        ([[0.5, 0.5, 0]] * 2, "actual has 1"),
    ],
)
def test_what_is_no_probability_is_refused(values, cause):
    with refused(cause):
        counted([0], values, [0, 1, 2])


def test_wrong_uses_name_the_right_one():
    p = counted([0, 1], [[0.6, 0.4], [0.3, 0.7]])
    for use, cause in {
        lambda: cf.roc_auc(p): "per_class",
        lambda: cf.log_loss(p.matrix): "count_probabilities",
        lambda: cf.macro(cf.log_loss): "all classes together",
        lambda: cf.lookup("ece"): "Did you mean 'calibration_error'",
        lambda: cf.lookup("top5"): r"top_k_accuracy\(5\)",
        lambda: cf.top_k_accuracy(0): "one or more",
        lambda: counted([2], [[0.5, 0.5]]): "outside the declared",
    }.items():
        with refused(cause):
            use()


def test_the_slope_and_observed_against_expected():
    y, values = model(np.random.default_rng(6), 3000, 2, sharpen=2)
    found = cf.evaluate(counted(y, values)).calibration
    fit = sm.Logit(y, sm.add_constant(logit(values[:, 1]))).fit(disp=0, cov_type="HC0")
    slope = found.slope
    assert [slope.value, slope.low, slope.high] == pytest.approx(
        [fit.params[1], *fit.conf_int()[1]]
    )
    assert found.observed_to_expected.value == pytest.approx(y.sum() / values[:, 1].sum())


def test_the_accuracy_left_when_doubtful_rows_are_set_aside():
    y, values = model(np.random.default_rng(7), 2000, 4)
    selective = cf.evaluate(counted(y, values)).calibration.selective
    assert [each.set_aside for each in selective] == pytest.approx(
        [0, 0.05, 0.1, 0.2, 0.3, 0.5], abs=0.03
    )
    for each in selective:
        kept = values.max(axis=1) >= each.confidence
        assert each.set_aside == pytest.approx(1 - kept.mean())
        assert each.accuracy.value == pytest.approx((values.argmax(axis=1) == y)[kept].mean())


@pytest.mark.parametrize(("sharpen", "least", "most"), [(1, 0, 3), (2, 40, 40)])
def test_miscalibration_is_found_only_on_evidence(sharpen, least, most):
    generator = np.random.default_rng(8)
    results = (cf.evaluate(counted(*model(generator, 600, 2 + i % 2, sharpen))) for i in range(40))
    assert least <= sum("miscalibrated" in kinds(each) for each in results) <= most
