import datetime

import pytest

import confusion as cf
from tests.helpers import binary, by_site, count, refused

STEADY, DROPPED = binary(160, 20, 40, 180), binary(120, 20, 80, 180)
DROP = cf.Rule(metric="recall", each="group", max_drop=0)


def day(number, **sites):
    return cf.evaluate(by_site(**sites), as_of=datetime.date(2026, 1, number))


def verdict(counts, **rule):
    return cf.check(cf.evaluate(counts), [cf.Rule(**rule)]).verdict


def nights(matrices, rule=DROP):
    history = []
    for number, matrix in enumerate(matrices, 1):
        history.append(
            cf.check(day(number, a=STEADY, b=matrix), [rule], history=history).evaluation
        )
    return history


@pytest.mark.parametrize(
    ("limit", "value", "significant", "proven"),
    [
        (0.70, "pass", "pass", "pass"),
        (0.80, "pass", "pass", "undetermined"),
        (0.82, "fail", "pass", "fail"),
        (0.90, "fail", "fail", "fail"),
    ],
)
def test_the_three_ways_to_decide(limit, value, significant, proven):
    for decide, expected in {"value": value, "significant": significant, "proven": proven}.items():
        assert verdict(STEADY, metric="recall", at_least=limit, decide=decide) == expected
        assert verdict(STEADY, metric="fnr", at_most=1 - limit, decide=decide) == expected


def test_an_outcome_is_true_only_when_it_passed_and_says_what_did_not():
    outcome = cf.check(cf.evaluate(STEADY), [cf.Rule(metric=cf.recall, at_least=0.9)])
    assert not outcome
    assert "(160 of 200; 95% interval 73.9% to 85.0%). The rule requires at least 90%" in repr(
        outcome
    )
    assert cf.check(cf.evaluate(STEADY), [cf.Rule(metric=cf.recall, at_least=0.8)])


@pytest.mark.parametrize("decide", ["value", "significant", "proven"])
def test_an_undefined_value_never_passes(decide):
    assert (
        verdict(binary(0, 0, 5, 5), metric="precision", at_least=0, decide=decide) == "undetermined"
    )
    assert verdict(count([], []), metric="accuracy", at_most=1, decide=decide) == "undetermined"


def test_each_class_one_class_and_min_count():
    pets = count(["cat"] * 5 + ["dog"] * 95, ["dog"] * 100)
    assert verdict(pets, metric="recall", each="class", at_least=0.5) == "fail"
    assert verdict(pets, metric="recall", label="dog", at_least=0.5) == "pass"
    rule = cf.Rule(metric="recall", each="class", at_least=0.5, min_count=30)
    [result] = cf.check(cf.evaluate(pets), [rule]).rules
    assert (result.status, [each.label for each in result.not_judged]) == ("pass", ["cat"])
    assert (
        verdict(pets, metric="recall", each="class", at_least=0.5, min_count=500) == "undetermined"
    )


def test_gaps_and_ratios():
    groups = by_site(a=STEADY, b=DROPPED, tiny=binary(0, 0, 3, 3))
    assert verdict(groups, metric="recall", max_gap=0.2) == "pass"
    assert verdict(groups, metric="recall", max_gap=0.19) == "fail"
    assert verdict(groups, metric="recall", max_gap=0.19, decide="significant") == "pass"
    assert verdict(groups, metric="recall", max_gap=0.05, decide="significant") == "fail"
    assert verdict(groups, metric="recall", min_ratio=0.75) == "pass"
    assert verdict(groups, metric="recall", min_ratio=0.8) == "fail"
    assert verdict(groups, metric="recall", max_gap=0.2, min_count=0) == "fail"
    assert verdict(by_site(a=STEADY), metric="recall", max_gap=0.2) == "undetermined"


def test_a_first_run_passes_and_says_why():
    outcome = cf.check(day(1, a=STEADY), [DROP])
    assert outcome
    assert "no previous runs" in outcome.rules[0].note


@pytest.mark.parametrize("metric", ["recall", "false_negative_rate"])
def test_a_lasting_drop_keeps_failing_whichever_way_is_better(metric):
    history = nights(
        [STEADY] * 3 + [DROPPED] * 9 + [binary(195, 20, 5, 180)],
        cf.Rule(metric=metric, each="group", max_drop=0),
    )
    assert [each.verdict for each in history] == ["pass"] * 3 + ["fail"] * 9 + ["pass"]
    check = history[-2].rules[0].checks[0]
    assert (check.key, check.drop.value) == (("b",), pytest.approx(0.2))


def test_noise_passes_where_a_fixed_tolerance_fails():
    noisy = [STEADY] * 3 + [binary(148, 20, 52, 180)]
    assert nights(noisy)[-1].verdict == "pass"
    fixed = cf.Rule(metric="recall", each="group", max_drop=0.05, decide="value")
    assert nights(noisy, fixed)[-1].verdict == "fail"


def test_accepting_a_new_level():
    history = nights([STEADY] * 3 + [DROPPED] * 2)
    rule = cf.Rule(metric="recall", each="group", max_drop=0, accept="2026-01-04")
    assert cf.check(day(6, a=STEADY, b=DROPPED), [rule], history=history)
    assert not cf.check(day(6, a=STEADY, b=binary(70, 20, 130, 180)), [rule], history=history)


def test_a_pin_catches_the_slow_drift_that_a_window_follows():
    drifting = [binary(160 - 2 * i, 20, 40 + 2 * i, 180) for i in range(25)]
    history = nights(drifting)
    assert {each.verdict for each in history} == {"pass"}
    rule = cf.Rule(metric="recall", each="group", max_drop=0, pin="launch")
    assert cf.check(history[-1], [rule], pinned={"launch": history[0]}).verdict == "fail"


def test_only_earlier_runs_are_the_baseline():
    later = [day(9, a=STEADY, b=STEADY)]
    assert "first run" in cf.check(day(5, a=STEADY, b=DROPPED), [DROP], history=later).rules[0].note


def test_a_vanished_group_is_undetermined_and_a_new_one_passes():
    history = nights([STEADY] * 2)
    for rule in (
        DROP,
        cf.Rule(metric="recall", each="group", at_least=0.5),
        cf.Rule(metric="recall", max_gap=0.5),
    ):
        assert (
            cf.check(day(3, a=STEADY, c=STEADY), [rule], history=history).verdict == "undetermined"
        )
    assert cf.check(day(3, a=STEADY, b=STEADY, c=DROPPED), [DROP], history=history)


def test_a_vanished_group_stays_undetermined_until_that_is_accepted():
    history = nights([STEADY])
    for number in range(2, 12):
        history.append(cf.check(day(number, a=STEADY), [DROP], history=history).evaluation)
    assert {each.verdict for each in history[1:]} == {"undetermined"}
    assert cf.check(day(12, a=STEADY, b=DROPPED), [DROP], history=history).verdict == "fail"
    accepted = cf.Rule(metric="recall", each="group", at_least=0.5, accept="2026-01-02")
    assert cf.check(day(12, a=STEADY), [accepted], history=history)


def test_a_gap_rule_cannot_pass_over_an_undefined_group_unless_it_says_how_small():
    ev = cf.evaluate(by_site(a=STEADY, b=STEADY, silent=binary(0, 0, 500, 500)))
    [result] = cf.check(ev, [cf.Rule(metric="precision", max_gap=0.05)]).rules
    assert (result.status, result.checks[0].key) == ("undetermined", ("silent",))
    ev = cf.evaluate(by_site(a=STEADY, b=STEADY, tiny=binary(0, 0, 5, 5)))
    [result] = cf.check(ev, [cf.Rule(metric="precision", max_gap=0.05, min_count=30)]).rules
    assert (result.status, [each.key for each in result.not_judged]) == ("pass", [("tiny",)])


def test_a_weighted_run_is_no_baseline_for_an_unweighted_one():
    old = cf.evaluate(count([0, 1], [0, 1], weights=[1, 2]), as_of="2026-01-01")
    outcome = cf.check(cf.evaluate(STEADY), [cf.Rule(metric="recall", max_drop=0)], history=[old])
    assert "another weight column" in outcome.rules[0].note


def test_a_total_cannot_be_compared_with_pooled_runs():
    misses = cf.metric(formula="fn", better="lower")(lambda c: c.fn)
    with refused("grows with the rows"):
        cf.check(day(2, a=STEADY), [cf.Rule(metric=misses, max_drop=0)], history=[day(1, a=STEADY)])


def test_a_rule_that_always_fails_does_not_blind_max_drop():
    failed = cf.check(day(1, a=STEADY), [cf.Rule(metric="recall", at_least=1)]).evaluation
    assert cf.check(day(2, a=DROPPED), [DROP], history=[failed]).verdict == "fail"
    assert cf.check(day(2, a=STEADY), [DROP], history=[failed]).verdict == "pass"


def test_a_run_that_dropped_is_never_the_baseline():
    dropped = nights([STEADY, DROPPED])[-1]
    outcome = cf.check(day(3, a=STEADY, b=DROPPED), [DROP], history=[dropped])
    assert outcome.verdict == "undetermined"


@pytest.mark.parametrize("metric", ["accuracy", "recall", "f1", "mcc", "macro(f1)"])
@pytest.mark.parametrize(("lost", "expected"), [(4, "pass"), (12, "fail")])
def test_rows_lost_to_the_baseline_must_be_more_than_a_coin_would_lose(metric, lost, expected):
    actual = [1] * 200 + [0] * 200  # four heads running have a chance of 1 in 16
    paired = cf.count_paired(actual=actual, predicted=[0] * lost + actual[lost:], baseline=actual)
    assert verdict(paired, metric=metric, max_drop=0, against="baseline") == expected


def test_runs_with_another_positive_class_are_left_out_and_named():
    other = cf.evaluate(by_site(a=STEADY), positive=0, as_of="2026-01-02")
    outcome = cf.check(day(3, a=STEADY), [DROP], history=[day(1, a=STEADY), other])
    assert "pools 1 run" in outcome.rules[0].note
    assert "1 run with another positive class" in outcome.rules[0].note
    assert cf.check(day(3, a=STEADY), [DROP], history=[other]).verdict == "undetermined"


def test_a_drop_against_the_baseline_model():
    def against(lost):
        paired = cf.count_paired(
            actual=[1] * 200 + [0] * 200,
            predicted=[0] * lost + [1] * (200 - lost) + [0] * 200,
            baseline=[1] * 198 + [0] * 202,
            weights=[1] * 200 + [100] * 200,  # which recall does not depend on
        )
        return verdict(paired, metric="recall", max_drop=0, against="baseline")

    assert (against(4), against(20)) == ("pass", "fail")


def test_the_trend_leads_with_what_failed_and_says_what_changed():
    ev = nights([STEADY] * 3 + [binary(80, 20, 120, 180)])[-1]
    series = ev.trend.series[0]
    assert series.key == ("b",)
    assert [(p.estimate.value, p.failed) for p in series.points] == [(0.8, False)] * 3 + [
        (0.4, True)
    ]
    assert "from 80.0% to 60.0%" in next(
        f.text for f in ev.findings if "changed" in (f.kind, *f.also)
    )


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"metric": "recall"}, "needs one of"),
        ({"metric": "recall", "at_least": 80}, "0.8 for 80%"),
        ({"metric": "recall", "at_least": float("nan")}, "cannot be nan"),
        ({"metric": "recall", "at_least": 0.5, "each": "groups"}, "Did you mean 'group'"),
        ({"metric": "accuracy", "at_least": 0.5, "each": "group"}, "about groups"),
        ({"metric": "recall", "at_least": 0.5, "label": "dgo"}, "Did you mean 'dog'"),
        ({"metric": "recall", "at_least": 0.5}, "describes one class"),
        ({"metric": "macro(f1)", "at_least": 0.5, "each": "class"}, "class by class"),
        ({"metric": "accuracy", "at_least": 0.5, "window": 3}, "no max_drop"),
        ({"metric": "accuracy", "max_drop": 0, "against": "baseline"}, "other model's column"),
    ],
)
def test_a_rule_that_cannot_mean_anything_is_refused(rule, cause):
    with refused(cause):
        verdict(count(["cat", "dog"], ["cat", "dog"]), **rule)
