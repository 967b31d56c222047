"""What a study of diagnostic accuracy has to report."""

import re

import numpy as np
import polars as pl
import pytest
from MLstatkit import Delong_test
from scipy.stats import norm
from sklearn.metrics import roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar

import confusion as cf
from confusion import frames, report
from tests.helpers import csv_of, kinds, other_engines, refused


def test_the_liver_scans_of_altman_and_bland():
    ev = cf.evaluate(cf.Counts(tp=231, fp=32, fn=27, tn=54), metrics=["ppv_at_prevalence(0.25)"])
    names = ["recall", "specificity", "precision", "negative_predictive_value", "prevalence"]
    values = [round(ev.metrics[name].value, 2) for name in names]
    assert values == [0.90, 0.63, 0.88, 0.67, 0.75]
    assert round(ev.metrics["positive_likelihood_ratio"].value, 1) == 2.4
    section = report.html(ev).partition('id="diagnostic"')[2].partition("</section>")[0]
    for words in (
        "Sensitivity (recall)",
        "231 of 258",
        "NPV",
        "Likelihood ratio −",
        "PPV at 25.0%",
    ):
        assert words in section
    negative, positive = (each.metrics["ppv_at_prevalence(0.25)"] for each in ev.classes)
    assert round(positive.value, 2) == 0.45
    assert not negative.defined


def test_exclusions_are_split_by_actual_class(file):
    rows = csv_of(5, 1, 1, 5, ",north") + "1,,north\n" * 3 + "0,,north\n,1,north\n1,1,south\n"
    options = {"missing": "drop", "where": "site=north"}
    ev = frames.evaluate(file(f"actual,predicted,site\n{rows}"), **options)
    assert {each.reason: (each.rows, dict(each.by_actual)) for each in ev.rows.excluded} == {
        "'site' is not 'north'": (1, {"1": 1}),
        "the actual class is missing": (1, {}),
        "the prediction is missing": (4, {"0": 1, "1": 3}),
    }
    read = report.html(ev).partition('id="flow"')[2].partition("Read")[2].partition("</tr>")[0]
    assert [int(n) for n in re.findall(r">(\d+)<", read)] == [18, 7, 10, 1]
    other = frames.evaluate(file(f"actual,predicted,site\n{rows}1,,north\n", "b.csv"), **options)
    both = cf.combine([cf.Evaluation.from_json(ev.to_json()), other])
    assert both.rows.excluded[2].by_actual == (("0", 2), ("1", 7))


def two_tests(seed, rows, decimals=12, noise=1.0):
    generator = np.random.default_rng(seed)
    actual = (generator.random(rows) < 0.3).astype(int)
    new = generator.normal(size=rows) + actual
    old = 50 + 10 * (new + noise * generator.normal(size=rows))
    columns = {"actual": actual, "new": new.round(decimals), "old": old.round(decimals)}
    site = generator.integers(3, size=rows)
    return pl.DataFrame({**columns, "site": site, "said": (old > 55).astype(int)})


def compared(frame, **options):
    return frames.evaluate(frame, score="new", threshold=0.5, baseline_score="old", **options)


def test_mcnemar_for_sensitivity_and_for_specificity():
    frame = two_tests(0, 300)
    ev = compared(frame, baseline="said")
    for table, side in zip(ev.comparison.paired_tables, (1, 0), strict=True):
        own = frame.filter(actual=side)
        new, old = (own["new"] >= 0.5) == bool(side), own["said"] == side
        cells = [[(a & b).sum() for b in (old, ~old)] for a in (new, ~new)]
        assert [
            [table.both_right, table.only_predicted_right],
            [table.only_baseline_right, table.both_wrong],
        ] == cells
        assert table.p_value == pytest.approx(mcnemar(cells).pvalue)
    assert cf.Evaluation.from_json(ev.to_json()) == ev
    assert "Specificity: which model is right" in report.html(ev)


def delong(frame):
    """The difference in AUC, its standard error and the p-value, by MLstatkit."""
    z, p_value = Delong_test(*(frame[name].to_numpy() for name in ("actual", "new", "old")))[:2]
    gain = roc_auc_score(frame["actual"], frame["new"]) - roc_auc_score(
        frame["actual"], frame["old"]
    )
    return gain, abs(gain / z), p_value


@pytest.mark.parametrize(("rows", "decimals"), [(25, 12), (400, 0), (15_000, 12)])
def test_delong_is_exact_on_small_data(rows, decimals):
    frame = two_tests(rows, rows, decimals)
    found, (gain, error, p_value) = compared(frame, by="site").comparison, delong(frame)
    difference, reach = found.differences["roc_auc"], norm.ppf(0.975) * error
    assert (difference.value, difference.low, difference.high) == pytest.approx(
        (gain, gain - reach, gain + reach), abs=1e-7
    )
    assert found.roc_auc_p_value == pytest.approx(p_value, rel=1e-5, abs=1e-12)
    assert found.p_value is None


@pytest.mark.parametrize("offset", [0, 1e6])
def test_delong_is_close_on_rounded_scores_and_adds_in_any_order(offset):
    frame = two_tests(1, 60_000).with_columns(pl.col("old") + offset)
    ev, (gain, error, _) = compared(frame), delong(frame)
    difference = ev.comparison.differences["roc_auc"]
    assert difference.value == pytest.approx(gain, abs=1e-6)
    assert 0.995 < (difference.high - gain) / norm.ppf(0.975) / error < 1.03
    halves = [compared(half, as_of=f"2026-01-0{i}") for i, half in ((1, frame[9:]), (2, frame[:9]))]
    assert cf.combine(halves).comparison == ev.comparison
    assert "auc_difference" in kinds(ev)


def test_copied_rows_in_one_cluster_tell_no_more():
    frame = two_tests(2, 400).with_row_index("patient")
    once = compared(frame).comparison.differences["roc_auc"]
    copied = compared(pl.concat([frame] * 5), cluster="patient").comparison.differences["roc_auc"]
    assert copied.high - copied.low == pytest.approx(once.high - once.low, rel=0.15)


def test_a_missing_baseline_score_leaves_its_row_out_for_both():
    frame = two_tests(3, 80)
    holed = frame.with_columns(frame["old"].clone().scatter([0, 1], None))
    with refused("baseline score is missing"):
        compared(holed)
    assert compared(holed, missing="drop").comparison == compared(frame[2:]).comparison


def test_the_same_ranking_has_no_interval():
    ev = compared(two_tests(4, 80).with_columns(old=2 * pl.col("new")))
    assert ev.comparison.differences["roc_auc"].value == 0
    assert ev.comparison.roc_auc_p_value is None


@other_engines
def test_other_engines(convert):
    frame = two_tests(5, 80)
    assert compared(convert(frame)).comparison == compared(frame).comparison
