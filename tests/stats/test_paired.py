import numpy as np
import polars as pl
import pytest
from statsmodels.stats.contingency_tables import mcnemar

import confusion as cf
from tests.helpers import count, predictions, published, refused


def discordant(won, lost, both=50, **options):
    return cf.count_paired(
        actual=[1] * (won + lost) + [0] * both,
        predicted=[1] * won + [0] * (lost + both),
        baseline=[0] * won + [1] * lost + [0] * both,
        **options,
    )


@pytest.mark.parametrize(("won", "lost"), [(16, 6), (0, 5), (7, 7), (1, 0), (480, 560)])
def test_against_statsmodels(won, lost):
    paired, cells = discordant(won, lost), [[50, won], [lost, 0]]
    assert (paired.only_predicted_right, paired.only_baseline_right) == (won, lost)
    assert cf.mcnemar(paired) == pytest.approx(mcnemar(cells).pvalue)
    peer = mcnemar(cells, exact=False, correction=False).pvalue
    assert cf.mcnemar(paired, method="chi-squared") == pytest.approx(peer)
    scaled = discordant(won, lost, weights=[7.5] * (won + lost + 50))
    assert cf.mcnemar(scaled) == pytest.approx(mcnemar(cells).pvalue)


def test_the_published_ecg_comparisons(data, expected):
    frame = pl.read_csv(data / "ecg_multilabel.csv")
    for pair, figures in expected["ecg_multilabel.csv"]["published"][
        "mcnemar_p_uncorrected"
    ].items():
        for diagnosis, figure in figures.items():
            actual, new, old = (
                frame[f"{who}_{diagnosis}"] for who in ("actual", *pair.split(" vs "))
            )
            paired = cf.count_paired(actual=actual, predicted=new, baseline=old)
            assert cf.mcnemar(paired, method="chi-squared") == published(figure)


def test_identical_models_show_no_difference():
    paired = discordant(0, 0)
    found = cf.difference(cf.accuracy, paired)
    assert cf.mcnemar(paired) == 1
    assert found.low < found.value == 0 < found.high


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(
    "metric", [cf.accuracy, cf.macro(cf.f1), cf.for_class(cf.recall, 1), cf.gwet_ac1], ids=str
)
def test_a_difference_agrees_with_the_paired_row_bootstrap(classes, metric):
    generator = np.random.default_rng(0)
    y, new = predictions(0, classes, rows=3000)
    old = np.where(generator.random(3000) < 0.2, generator.integers(classes, size=3000), new)

    def gain(rows):
        first, second = (metric(cf.count(actual=y[rows], predicted=p[rows])) for p in (new, old))
        return first - second

    resampled = [gain(generator.integers(3000, size=3000)) for _ in range(400)]
    found = cf.difference(metric, cf.count_paired(actual=y, predicted=new, baseline=old))
    assert found.value == pytest.approx(gain(np.arange(3000)))
    assert found.high - found.low == pytest.approx(2 * 1.96 * np.std(resampled), rel=0.12)
    assert (found.high + found.low) / 2 == pytest.approx(found.value, abs=0.003)


def test_two_matrices_are_not_enough():
    with refused("count_paired"):
        cf.mcnemar(count("a", "a"))
