import numpy as np
import pytest

import confusion as cf
from tests.helpers import refused

GENERATOR = np.random.default_rng(0)
ACTUAL = GENERATOR.random(300) < 0.3
SCORE = (GENERATOR.normal(size=300) + 1.5 * ACTUAL).round(1)
WEIGHTS = GENERATOR.integers(1, 9, 300)


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("keep", [{}, {cf.recall: 0.95}, {cf.false_positive_rate: 0.1}], ids=str)
@pytest.mark.parametrize("metric", [cf.f1, cf.mcc, cf.expected_cost(fp=1, fn=8)], ids=str)
def test_the_best_threshold_is_that_of_trying_them_all(metric, keep, weights):
    def at(threshold):
        return cf.count(actual=ACTUAL, predicted=threshold <= SCORE, weights=weights).counts(True)

    def allowed(c):
        return cf.recall(c) >= keep.get(cf.recall, 0) and cf.false_positive_rate(c) <= keep.get(
            cf.false_positive_rate, 1
        )

    values = [metric(c) for c in map(at, [*set(SCORE), 99]) if allowed(c)]
    scores = cf.count_scores(actual=ACTUAL, score=SCORE, weights=weights)
    found = cf.best_threshold(metric, scores, keep=keep)
    assert found.value == pytest.approx((np.nanmax if metric.better == "higher" else min)(values))
    assert found.counts == at(found.threshold)


def test_flagging_nothing_can_be_cheapest():
    scores = cf.count_scores(actual=[1, 0], score=[0.2, 0.9])
    found = cf.best_threshold(cf.expected_cost(fp=10, fn=1), scores)
    assert found.threshold > 0.9
    assert found.counts == cf.Counts(tp=0, fp=0, fn=1, tn=1)


def test_of_equals_the_one_with_fewest_errors_wins():
    scores = cf.count_scores(actual=[0, 0, 1, 1, 1], score=[0.1, 0.2, 0.6, 0.7, 0.8])
    assert cf.best_threshold(cf.precision, scores).threshold == 0.6


def test_impossible_requests():
    scores = cf.count_scores(actual=[1, 0], score=[0.2, 0.9])
    with refused("keeps precision at 0.9"):
        cf.best_threshold(cf.recall, scores, keep={cf.precision: 0.9})
    with refused("better one way"):
        cf.best_threshold(cf.prevalence, scores)
