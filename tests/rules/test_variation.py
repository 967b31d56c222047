"""Rules and findings on a job whose true rates differ from day to day."""

import datetime
from dataclasses import replace

import numpy as np
import pytest
from statsmodels.stats.meta_analysis import combine_effects

import confusion as cf
from benchmarks.nights import World, alarms, run_nightly, shift_days
from confusion import report
from confusion._stats.variation import Readings, variation_within
from tests.helpers import binary, by_site, kinds, table

DROP = cf.Rule(metric="recall", max_drop=0)
WOBBLE = [0, 2, -2, 1, -1, 3, -3, 0, 2, -1, -2, 1, 0, -2, 2, 0]  # points, with an sd of 1.8


def recall_of(points, positives=12_000):
    found = round(positives * points / 100)
    return binary(found, 1000, positives - found, 9000)


def nights(counts, *rules):
    history = []
    for day, matrix in enumerate(counts):
        today = cf.evaluate(matrix, as_of=datetime.date(2026, 1, 1) + datetime.timedelta(day))
        history.append(cf.check(today, rules or [DROP], history=history).evaluation)
    return history


def verdicts(points, *rules):
    """A letter for each night: p, f or u."""
    return "".join(night.verdict[0] for night in nights(map(recall_of, points), *rules))


def wobbling(level, days):
    return [level + WOBBLE[day % len(WOBBLE)] for day in range(days)]


def test_the_variation_is_der_simonian_and_lairds():
    values, rows = np.array([0.8, 0.83, 0.76, 0.79, 0.85]), np.array([900.0, 400, 700, 1500, 300])
    ours = variation_within([Readings(values, rows, 0.16 / rows, (0, 1))])
    theirs = combine_effects(values, 0.16 / rows, method_re="dl").tau2
    assert ours.deviation**2 == pytest.approx(theirs)


@pytest.mark.parametrize(
    "world", [World(12_000, 0.015), World(15_000, weekend=0.05), World(15_000, 0.02, 0.5)], ids=str
)
def test_quiet_nights_rarely_raise_an_alarm(world):
    failed, changed = np.sum(alarms(world, 64, seed=0)[14:], axis=0)
    assert failed <= 4  # of 50 nights: at the 3% that is allowed, more has a chance of 2%
    assert changed <= 4
    assert sum(bool(shift_days(world, seed)) for seed in range(15)) <= 3


def test_a_lasting_drop_is_caught_dated_and_goes_on_failing():
    world = World(15_000, 0.02, drop=0.1, dropped=range(28, 99))
    history = run_nightly(world, 59, seed=1)
    assert "fail" in (history[28].verdict, history[29].verdict)
    assert history[-1].verdict == "fail"
    assert [abs(day - 28) <= 3 for day in shift_days(replace(world, drop=0.06), 1)] == [True]


def test_a_lasting_drop_ends_half_way_back():
    before = [*wobbling(80, 16), 70, 70, 70]
    assert verdicts([*before, 74.8])[-4:] == "ffff"
    assert verdicts([*before, 76, 70, 74.8])[-6:] == "fffpff"  # one lucky night does not end it
    assert verdicts([*before, 80, 80, 80, 80])[-4:] == "pppp"


@pytest.mark.parametrize(
    "between",
    [[0, *wobbling(80, 5)], [*[65] * 10, *wobbling(80, 5)], [100, *wobbling(80, 5)]],
    ids=["a broken night", "an incident", "a leak"],
)
def test_what_happened_earlier_does_not_hide_the_next_drop(between):
    assert verdicts([*wobbling(80, 16), *between, 70])[-1] == "f"


def test_a_better_model_does_not_pass_for_variation():
    assert verdicts([*[80] * 10, *[90] * 10, 87])[-1] == "f"


def test_without_variation_the_test_is_on_sampling_error():
    # The standard error of the difference is sqrt(0.16 / 12,000 x 8 / 7), or 0.39 points.
    assert verdicts([*[80] * 10, 79])[-1] == "f"
    assert verdicts([*[80] * 10, 79.3])[-1] == "p"


def test_slow_drift_from_a_pin_is_not_taken_for_variation():
    history = nights(recall_of(80 - day / 10) for day in range(50))
    rule = cf.Rule(metric="recall", max_drop=0, pin="launch")
    outcome = cf.check(history[-1], [rule], history=history[:-1], pinned={"launch": history[0]})
    assert outcome.verdict == "fail"


def test_with_few_runs_the_test_says_what_it_rests_on():
    first, second, *_, last = nights(map(recall_of, [80, 70, *wobbling(80, 10)]))
    assert "rests on sampling error alone" in second.rules[0].note
    assert "may be day-to-day variation" in second.rules[0].checks[0].text
    changed = next(f for f in second.findings if "changed" in (f.kind, *f.also))
    assert "may be day-to-day variation" in changed.text
    assert "allows for sampling error and for the day-to-day variation" in last.rules[0].note
    assert first.trend is None


def test_the_chart_shows_the_usual_range():
    last = nights(map(recall_of, wobbling(80, 33)))[-1]
    [series] = (series for series in last.trend.series if series.metric == "recall")
    low, high = series.usual
    assert (high - low) / 2 == pytest.approx(2 * 0.018 * (8 / 7) ** 0.5, rel=0.15)
    assert "The usual range is" in report.html(cf.Evaluation.from_json(last.to_json()))


def test_a_move_that_comes_from_the_mix_of_classes_says_so():
    def day(cats, found=0.5):
        return table([[found * cats, (1 - found) * cats], [0, 10_000 - cats]], ["cat", "dog"])

    rule = cf.Rule(metric="accuracy", max_drop=0)
    mixed = nights([day(1000)] * 3 + [day(4000)], rule)[-1]
    sentence = "“cat” went from 10.0% to 40.0% of the rows. With each class's error rate unchanged"
    assert f"{sentence}, that alone would give 80.0%" in mixed.rules[0].checks[0].text
    assert sentence in mixed.findings[kinds(mixed).index("changed")].text
    worse = nights([day(1000)] * 3 + [day(2000, found=0.125)], rule)[-1]
    assert worse.verdict == "fail"
    assert "mix of classes" not in report.markdown(worse)


def test_a_chart_marks_only_the_failures_of_its_own_check():
    good, bad = binary(160, 20, 40, 180), binary(80, 20, 120, 180)
    days = [by_site(a=a, b=b) for a, b in [(good, good), (bad, good), (bad, good), (bad, bad)]]
    last = nights(days, cf.Rule(metric="recall", each="group", at_least=0.7))[-1]
    failed = {s.key: [point.failed for point in s.points] for s in last.trend.series}
    assert failed == {
        ("a",): [False, True, True, True],
        ("b",): [False, False, False, True],
        (): [False] * 4,
    }
    assert report.html(last).count("Every run has failed here since 2026-01-02") == 2  # and its alt


def test_a_failure_is_not_claimed_for_runs_that_did_not_judge_it():
    rule = cf.Rule(metric="recall", each="group", at_least=0.7, min_count=30)
    good, bad, few = binary(160, 20, 40, 180), binary(80, 20, 120, 180), binary(5, 0, 0, 5)
    history = nights([by_site(a=good, b=b) for b in (few, bad, few, few, bad)], rule)
    assert (
        history[1]
        .rules[0]
        .checks[0]
        .text.endswith("The check could not be made in the previous run.")
    )
    text = history[-1].rules[0].checks[0].text
    assert "has failed since" not in text
    assert "also failed on 2026-01-02" in text
    assert "not judged in 2 runs between" in text
