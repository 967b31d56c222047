import math

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import confusion as cf
from tests.helpers import refused

GENERATOR = np.random.default_rng(0)
ACTUAL = GENERATOR.random(60_000) < 0.2
LOGIT = GENERATOR.normal(size=len(ACTUAL)) + 2 * ACTUAL
SHAPES = {
    "probabilities": 1 / (1 + np.exp(-LOGIT)),
    "piled at 0 and 1": 1 / (1 + np.exp(-6 * LOGIT)),
    "a narrow band": 0.5 + LOGIT / 1e6,
    "logits": LOGIT,
}


def test_a_score_at_the_threshold_is_positive():
    s = cf.count_scores(actual=[0, 1, 1], score=[0.5, 0.5, 0.49])
    assert s.matrix.counts(1) == s.counts(0.5) == cf.Counts(tp=1, fp=1, fn=1, tn=0)


def test_a_float32_score_equals_the_threshold_that_it_prints_as():
    s = cf.count_scores(actual=[0, 1], score=np.array([0.1, 0.7], np.float32))
    assert s.counts(0.7).tp == 1


def test_one_half_is_the_default_only_for_scores_within_zero_to_one():
    with refused("--threshold"):
        _ = cf.count_scores(actual=[0, 1], score=[2, 7]).matrix


@pytest.mark.parametrize("bad", [math.nan, math.inf, None])
def test_a_score_must_be_finite(bad):
    with refused("position 1"):
        cf.count_scores(actual=[0, 1], score=[0.5, bad])


def test_scores_need_two_classes_and_a_positive_one():
    with refused("exactly two classes"):
        cf.count_scores(actual=[0, 1, 2], score=[0, 0, 0])
    with refused("--positive"):
        cf.count_scores(actual=["a", "b"], score=[0, 0])


def test_twenty_thousand_distinct_scores_stay_exact():
    s = cf.count_scores(actual=ACTUAL[:20_000], score=LOGIT[:20_000])
    assert s.exact
    assert s.thresholds == tuple(sorted(LOGIT[:20_000]))


@pytest.mark.parametrize("shape", SHAPES)
def test_the_grid_keeps_auc_and_the_counts_at_the_threshold(shape):
    score, cut = SHAPES[shape], float(np.quantile(SHAPES[shape], 0.7))
    s = cf.count_scores(actual=ACTUAL, score=score, threshold=cut)
    assert not s.exact
    assert len(s.thresholds) <= 20_000
    assert cf.roc_auc(s) == pytest.approx(roc_auc_score(ACTUAL, score), abs=1e-5)
    assert cf.average_precision(s) == pytest.approx(
        average_precision_score(ACTUAL, score), abs=1e-3
    )
    assert s.matrix == cf.count(actual=ACTUAL, predicted=score >= cut)
    for threshold, counts in s.curve()[::3000]:
        assert counts == cf.count(actual=ACTUAL, predicted=score >= threshold).counts(True)


def test_parts_on_different_grids_add_to_the_whole():
    score = SHAPES["probabilities"]
    parts = [
        cf.count_scores(actual=ACTUAL[a:b], score=score[a:b], threshold=0.3)
        for a, b in ((0, 500), (500, 30_000), (30_000, None))
    ]
    whole = cf.count_scores(actual=ACTUAL, score=score, threshold=0.3)
    assert cf.merge(parts) == parts[2] + (parts[0] + parts[1]) == whole


def test_a_threshold_inside_a_step_of_the_grid_is_refused_not_approximated():
    with refused("not known exactly"):
        cf.count_scores(actual=ACTUAL, score=LOGIT).counts(float(np.median(LOGIT[:101])))
