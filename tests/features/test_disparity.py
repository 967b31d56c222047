import numpy as np
import polars as pl
import pytest
from fairlearn import metrics as fairlearn
from statsmodels.stats.proportion import confint_proportions_2indep

import confusion as cf
from confusion import frames
from tests.helpers import binary, by_site, count, predictions, refused

GROUPS = by_site(
    good=binary(tp=90, fp=10, fn=10, tn=90),
    poor=binary(tp=48, fp=20, fn=32, tn=80),
    tiny=binary(tp=5, fp=0, fn=0, tn=200),
    healthy=binary(tp=0, fp=3, fn=0, tn=97),
)


def gap_of(disparity, name):
    return next(gap for gap in disparity.gaps if gap.key == (name,))


def test_the_difference_is_newcombes_and_the_ratio_near_the_score_interval():
    gap = gap_of(cf.disparity(cf.recall, GROUPS), "poor")
    assert (gap.difference.value, gap.ratio.value) == pytest.approx((-0.3, 0.6 / 0.9))
    expected = confint_proportions_2indep(48, 80, 90, 100, method="newcomb")
    assert (gap.difference.low, gap.difference.high) == pytest.approx(expected)
    expected = confint_proportions_2indep(48, 80, 90, 100, method="score", compare="ratio")
    assert (gap.ratio.low, gap.ratio.high) == pytest.approx(expected, abs=0.005)
    assert gap.significant


def test_small_is_by_the_metrics_own_denominator():
    recall, alarms = cf.disparity(cf.recall, GROUPS), cf.disparity(cf.false_positive_rate, GROUPS)
    assert gap_of(recall, "tiny").small
    assert (recall.reference, recall.difference.value) == (("good",), pytest.approx(0.3))
    assert not gap_of(alarms, "tiny").small
    assert alarms.reference == ("tiny",)


@pytest.mark.parametrize(
    "metric", [cf.f1, cf.fbeta(2), cf.g_mean, cf.balanced_accuracy, cf.mcc], ids=str
)
def test_a_metric_that_rests_on_a_few_positives_is_small(metric):
    assert gap_of(cf.disparity(metric, GROUPS), "tiny").small


def test_an_undefined_group_is_named_and_never_taken_as_zero():
    found = cf.disparity(cf.recall, GROUPS, min_count=0)
    assert found.undefined == (("healthy",),)
    assert found.difference.value == pytest.approx(0.4)
    perfect = by_site(A=count([1, 0], [1, 0]), B=count([0, 0], [0, 0]))
    for gap in (cf.equal_opportunity, cf.equalized_odds):
        assert "undefined for 'B'" in gap(perfect, min_count=0).difference.reason


def test_a_named_reference():
    found = cf.disparity(cf.false_positive_rate, GROUPS, reference="good")
    assert gap_of(found, "healthy").difference.value == pytest.approx(-0.07)
    assert found.difference.value == pytest.approx(0.1)
    with refused("Did you mean 'good'"):
        cf.disparity(cf.recall, GROUPS, reference="god")
    with refused("cannot be the reference"):
        cf.disparity(cf.recall, GROUPS, reference="tiny")


def test_a_group_under_min_share_is_not_the_reference():
    groups = by_site(
        big=binary(300, 0, 700, 0), other=binary(250, 0, 750, 0), few=binary(30, 0, 0, 0)
    )
    assert cf.demographic_parity(groups).reference == ("few",)
    assert cf.demographic_parity(groups, min_share=0.02).reference == ("big",)


def test_against_fairlearn():
    y, p = predictions(0, 2, rows=2000)
    site = np.arange(2000) % 5
    groups = frames.count_by(pl.DataFrame({"actual": y, "predicted": p, "site": site}), by="site")
    for gap in (cf.demographic_parity, cf.equal_opportunity, cf.equalized_odds):
        peer = getattr(fairlearn, f"{gap.__name__}_difference")
        assert gap(groups).difference.value == pytest.approx(peer(y, p, sensitive_features=site))
    peer = fairlearn.demographic_parity_ratio(y, p, sensitive_features=site)
    assert cf.demographic_parity(groups).ratio.value == pytest.approx(peer)


def test_identical_groups_seldom_show_a_gap():
    generator, shown = np.random.default_rng(0), 0
    for _ in range(400):
        cells = generator.multinomial(300, [0.3, 0.15, 0.15, 0.4], size=20)
        groups = cf.Groups({(i,): binary(*each) for i, each in enumerate(cells)}, by="site")
        shown += cf.disparity(cf.recall, groups).clearest is not None
    assert shown / 400 <= 0.05
