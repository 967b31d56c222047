import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import proportion_confint

import confusion as cf
from tests.helpers import binary, count, predictions, published, refused, table
from tests.metrics.test_catalogue import OF_MATRIX, ROWS, counted


def ends(*arguments, **options):
    found = cf.interval(*arguments, **options)
    return [found.low, found.high]


def test_newcombes_table(expected):
    for case, methods in expected["single proportion, 95% (Newcombe 1998)"]["published"].items():
        k, n = map(int, case.split(" of "))
        for method, figures in methods.items():
            found = ends(
                cf.recall, cf.Counts(tp=k, fn=n - k, fp=0, tn=0), method=method.replace("_", "-")
            )
            assert found == list(map(published, figures))


@pytest.mark.parametrize("level", [0.8, 0.95, 0.999])
@pytest.mark.parametrize(("ours", "theirs"), [("wilson", "wilson"), ("clopper-pearson", "beta")])
def test_proportions_against_statsmodels(level, ours, theirs):
    m = binary(tp=17, fp=4, fn=9, tn=70)
    for metric, k, n in ((cf.for_class(cf.precision, 1), 17, 21), (cf.error_rate, 13, 100)):
        assert ends(metric, m, level=level, method=ours) == pytest.approx(
            proportion_confint(k, n, 1 - level, theirs)
        )


def test_two_right_of_two():
    assert ends(cf.accuracy, count("ab", "ab")) == [pytest.approx(0.34, abs=0.005), 1]


def test_f1_is_wilson_on_jaccard():
    expected = [2 * j / (1 + j) for j in proportion_confint(17, 30, method="wilson")]
    assert ends(cf.f1, cf.Counts(tp=17, fp=4, fn=9, tn=70)) == pytest.approx(expected)


def test_the_posterior_of_a_proportion_gives_jeffreys_interval():
    plain = cf.metric(formula="", better="higher")(lambda c: cf.ratio(c.tp, c.tp + c.fn))
    expected = beta.ppf([0.025, 0.975], 17.5, 9.5)
    assert ends(plain, cf.Counts(tp=17, fp=4, fn=9, tn=70)) == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(
    ("metric", "weighting"), [(cf.kappa, None), (cf.quadratic_kappa, "quadratic")]
)
def test_kappa_of_many_rows_agrees_with_its_asymptotic_interval(classes, metric, weighting):
    m = count(*predictions(0, classes, rows=20_000))
    peer = cohens_kappa(np.array(m.to_table()), wt=weighting)
    assert ends(metric, m) == pytest.approx([peer.kappa_low, peer.kappa_upp], abs=6e-4)


@pytest.mark.parametrize(("classes", "tolerance"), [(4, 2e-3), (30, 6e-3)])
@pytest.mark.parametrize("metric", [cf.mcc, cf.macro(cf.f1), cf.weighted(cf.specificity)], ids=str)
def test_the_one_pass_jackknife_agrees_with_recomputing(metric, classes, tolerance):
    opaque = cf.matrix_metric(formula="", better="higher")(lambda m: metric(m))
    m = count(*predictions(1, classes, rows=60 * classes))
    assert ends(metric, m) == pytest.approx(ends(opaque, m), abs=tolerance)


@settings(max_examples=25)
@given(ROWS, st.booleans())
def test_an_interval_holds_its_value_and_stays_in_range(rows, weighted):
    m = counted(rows, weighted)
    for metric in OF_MATRIX:
        found = cf.interval(metric, m)
        assert bool(found.reason) != bool(found.method)
        if found.method:
            least, most = metric.range
            assert least <= found.low <= found.value <= found.high <= most, metric


@pytest.mark.parametrize("classes", [2, 3, 120])
def test_a_model_without_errors_still_has_doubt(classes):
    m = table((20 * np.eye(classes, dtype=int)).tolist())
    for metric in OF_MATRIX:
        found = cf.interval(metric, m)
        assert not found.defined or found.low < found.high, metric


def test_a_rare_class_that_the_sample_lacks_widens_an_average():
    assert cf.interval(cf.balanced_accuracy, binary(tp=0, fp=1, fn=0, tn=29)).low < 0.6


@pytest.mark.parametrize("classes", [2, 4])
def test_scaling_all_weights_changes_no_interval(classes):
    y, p = predictions(2, classes)
    weights = np.random.default_rng(2).exponential(size=len(y))
    for metric in (
        cf.accuracy,
        cf.for_class(cf.f1, 0),
        cf.mcc,
        cf.macro(cf.f1),
        cf.krippendorff_alpha,
    ):
        expected = ends(metric, count(y, p, weights=weights))
        assert ends(metric, count(y, p, weights=1e6 * weights)) == pytest.approx(expected)
        assert ends(metric, count(y, p, weights=[0.1] * len(y))) == pytest.approx(
            ends(metric, count(y, p))
        )


def test_weighted_rows_count_by_their_effective_size():
    m = count("aaaa", "aabb", weights=[1, 3, 1, 3])  # Kish's size is 8² / 20
    assert ends(cf.accuracy, m) == pytest.approx(proportion_confint(1.6, 3.2, method="wilson"))


def test_a_few_heavy_errors_widen_the_interval_beyond_kishs():
    m = count([1] * 1000 + [0] * 5, [1] * 1005, weights=[1] * 1000 + [20] * 5)
    share = 1000 / 1100
    variance = (1000 * (1 - share) ** 2 + 5 * 400 * share**2) / 1100**2
    size = share * (1 - share) / variance
    assert ends(cf.precision, m.counts(1)) == pytest.approx(
        proportion_confint(share * size, size, method="wilson")
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_class_weights_leave_the_interval_of_balanced_accuracy_alone(classes):
    y = np.arange(600) % classes
    p = np.where((np.arange(600) % 7 == 0) & (y == 0), 1, y)
    weighted = count(y, p, weights=np.where(y == 0, 100, 1))
    assert ends(cf.balanced_accuracy, weighted) == pytest.approx(
        ends(cf.balanced_accuracy, count(y, p)), abs=2e-3
    )


def test_no_false_positive_among_few_heavy_negatives_proves_little():
    c = count([1] * 300 + [0] * 300, [1] * 270 + [0] * 330, weights=[1] * 300 + [99] * 300).counts(
        1
    )
    one_more = 270 / (270 + 99)
    assert cf.interval(cf.precision, c).low < one_more
    assert cf.interval(cf.f1, c).low < 540 / (570 + 99)
    assert ends(cf.recall, c) == pytest.approx(proportion_confint(270, 300, method="wilson"))


def test_the_auc_interval_agrees_with_delongs_on_many_rows():
    generator = np.random.default_rng(0)
    high, low = generator.normal(1, size=1500).round(1), generator.normal(size=2500).round(1)
    wins = (high[:, None] > low) + (high[:, None] == low) / 2
    reach = 1.96 * np.sqrt(wins.mean(axis=1).var() / 1500 + wins.mean(axis=0).var() / 2500)
    scores = cf.count_scores(actual=[1] * 1500 + [0] * 2500, score=[*high, *low])
    assert ends(cf.roc_auc, scores) == pytest.approx(
        [wins.mean() - reach, wins.mean() + reach], abs=5e-4
    )


def test_bad_requests():
    with refused("between 0 and 1"):
        cf.interval(cf.accuracy, count("a", "a"), level=95)
    with refused("weights="):
        cf.interval(cf.recall, cf.Counts(tp=0.4, fp=0.1, fn=0.1, tn=0.4))
    with refused("confusion.metric"):
        cf.interval(len, count("a", "a"))
