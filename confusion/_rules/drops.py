"""Judging `max_drop`: how much worse a place is than in previous runs, or under another model."""

import datetime
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from confusion._base.calendar import span_of_dates
from confusion._base.errors import InputError
from confusion._base.text import listing, plural
from confusion._metrics.composite import lacks_truth
from confusion._metrics.types import Metric, Subject
from confusion._result.class_mix import mix_sentence
from confusion._result.phrases import figure
from confusion._result.records import Where
from confusion._result.sample import Sample
from confusion._result.verdicts import Check
from confusion._rules.decide import decided
from confusion._rules.places import Scope
from confusion._rules.run_comparison import RunComparison, compare_with_previous
from confusion._rules.runs import Demand
from confusion._stats.estimate import Estimate
from confusion._stats.support import support

_ALL_FAILED = "Every previous run failed here. To accept this level, set accept to a date."


def comparison_at(scope: Scope, where: Where) -> RunComparison | None:
    """The place beside its previous runs, less those in which this rule found an incident."""
    return compare_with_previous(
        scope.rule.resolved_metric,
        where,
        scope.previous,
        _failed_runs(scope, where),
        trusts_failures=not _is_tested(scope),
    )


def _is_tested(scope: Scope) -> bool:
    """Whether a drop must be statistically significant for the rule to fail."""
    return scope.rule.decision_method("max_drop") == "significant"


def _failed_runs(scope: Scope, where: Where) -> list[bool]:
    """For each previous run, whether this rule's `max_drop` failed at this place."""
    rule = scope.rule
    demand = Demand(
        "max_drop", rule.limits["max_drop"], rule.decision_method("max_drop"), rule.compared_with
    )
    return [
        run.status(rule.resolved_metric.name, where, demand, any_limit=True) == "fail"
        for run in scope.previous.runs
    ]


def against_baseline_model(scope: Scope, where: Where, sample: Sample, check_count: int) -> Check:
    """The check of `max_drop` against the baseline model, corrected for `check_count` checks."""
    metric = scope.rule.resolved_metric
    estimator = scope.today.settings.estimator
    if _is_tested(scope):
        # Each check is one-sided, so two of them use up one two-sided interval's chance of error.
        estimator = estimator.corrected_for(check_count * _sides_tested(metric) / 2)
    both_models = sample.both_models
    assert both_models is not None
    new = scope.subject(sample, where)
    old = scope.subject(Sample(both_models.baseline_kinds), where)
    change = estimator.difference(metric, both_models, scope.label(where))
    return _drop_check(scope, where, new, old, change)


def against_previous_runs(
    scope: Scope, where: Where, sample: Sample, comparison: RunComparison | None, check_count: int
) -> Check:
    """The check of `max_drop` against previous runs, corrected for `check_count` checks."""
    metric = scope.rule.resolved_metric
    estimator = scope.today.settings.estimator
    subject = scope.subject(sample, where)
    now = estimator.estimate(metric, subject)
    if comparison is None or not now.defined:
        check = decided(scope.rule, "max_drop", where, now, support(metric, subject))
        if not now.defined:
            return check
        if any(_failed_runs(scope, where)[scope.previous.first :]):
            return replace(check, status="undetermined", text=_ALL_FAILED)
        return replace(check, status="pass")  # a new group is on its first run

    _refuse_a_total(metric, subject)
    is_tested = _is_tested(scope)
    if is_tested:
        estimator = estimator.for_alarms(check_count * _sides_tested(metric))
    change = comparison.change(estimator)
    new, old = comparison.subjects
    check = _drop_check(scope, where, new, old, change)
    remarks = [_terms_sentence(comparison)]
    if is_tested and check.status == "pass" and _drop_goes_on(check, comparison):
        assert comparison.lasting_mean is not None
        check = replace(check, status="fail")
        remarks.append(
            f"The runs that failed before it averaged {figure(comparison.lasting_mean, metric)}, "
            "and this one is not yet half-way back."
        )
    variation = comparison.variation
    if check.status == "fail":
        remarks.append(mix_sentence(comparison.mix(), metric, scope.today.phrases))
        if is_tested and not variation.is_measured:
            remarks.append("With so few previous runs, this may be day-to-day variation.")
    deviation = variation.deviation if variation.is_measured else None
    return replace(check, variation=deviation, text=" ".join(filter(None, remarks)))


def _sides_tested(metric: Metric) -> int:
    """Two where neither way is better, since a move either way then counts as a drop."""
    return 2 if metric.better is None else 1


def _drop_check(scope: Scope, where: Where, new: Subject, old: Subject, change: Estimate) -> Check:
    """The check of `max_drop`, where `change` is the metric of `new` less that of `old`."""
    metric = scope.rule.resolved_metric
    estimator = scope.today.settings.estimator
    drop = _as_drop(change, metric)
    return replace(
        decided(scope.rule, "max_drop", where, drop, support(metric, new)),
        estimate=estimator.estimate(metric, new),
        baseline=estimator.estimate(metric, old),
        drop=drop,
    )


def _as_drop(change: Estimate, metric: Metric) -> Estimate:
    """How much worse the metric got; or, where neither way is better, how far it moved."""
    if metric.better == "lower" or not change.defined:
        return change
    # Subtracted from 0, since negating would turn 0.0 into -0.0.
    fall = replace(change, value=0 - change.value, low=0 - change.high, high=0 - change.low)
    if metric.better == "higher":
        return fall
    move = fall if change.value < 0 else change
    return replace(move, low=max(move.low, 0), high=max(move.high, -move.low))


def _drop_goes_on(check: Check, comparison: RunComparison) -> bool:
    """Whether a lasting drop has not yet come half of the way back to the limit.

    The half-way rule is ours. benchmarks/nights.py measures how often a drop still fails 30
    nights on.
    """
    lasting_mean = comparison.lasting_mean
    if lasting_mean is None or check.baseline is None or check.drop is None:
        return False
    level = check.baseline.value
    depth = abs(lasting_mean - level)
    half_way_back = (depth + check.limit) / 2
    is_on_same_side = (lasting_mean < level) == (check.estimate.value < level)
    return is_on_same_side and depth > check.limit and check.drop.value > half_way_back


def _refuse_a_total(metric: Metric, subject: Subject) -> None:
    """A user's metric that grows with the rows cannot be compared with several runs pooled."""
    if metric.takes_arrays or lacks_truth(metric, subject):
        return
    once = metric.value_of(subject)
    twice = metric.value_of(subject.merge([subject, subject]))  # type: ignore[union-attr,list-item]
    if once and math.isclose(twice, 2 * once):
        raise InputError(
            f"max_drop needs a rate or a score, but {metric.name} grows with the rows."
        )


def _terms_sentence(comparison: RunComparison) -> str:
    """Says why the figures differ from those that each run reported, if they do."""
    terms = comparison.terms
    if terms.classes is None:
        return ""
    now, before = comparison.now, comparison.before
    noun = now.row_type.class_noun
    if terms.averaged is not None:
        all_classes = replace(terms, averaged=None)
        if comparison.subjects == (all_classes.subject(now), all_classes.subject(before)):
            return ""
        return f"Both figures are over the {plural(len(terms.averaged), noun)} that both have."
    if noun == "label" and now.classes != terms.classes:
        metric = terms.metric
        reported = metric.value_of(now.subject(metric, None))
        if reported != metric.value_of(terms.subject(now)):
            labels = plural(len(terms.classes.labels), noun)
            return f"Both figures are over the {labels} of all the runs."
    return ""


def basis_note(comparisons: Mapping[Where, RunComparison], scope: Scope) -> str:
    """Which runs the rule's checks were compared with, and what their test allows for."""
    if not comparisons:
        return ""
    sentences = []
    if not scope.previous.pinned:
        pools = [list(comparison.dates) for comparison in comparisons.values()]
        main_pool = max(pools, key=_length_then_recency)
        are_alike = all(pool == main_pool for pool in pools)
        subject = "The comparison" if are_alike else "For most checks, the comparison"
        sentences.append(f"{subject} pools {_runs_text(main_pool)}.")
        exceptions = [
            f"for {scope.today.phrases.where(where)} it pools {_runs_text(comparison.dates)}"
            for where, comparison in comparisons.items()
            if comparison.dates != main_pool
        ]
        if exceptions:
            sentences.append(
                f"Runs in which a group or class had dropped or had no rows are left out, so "
                f"{listing(exceptions, most=2)}."
            )
    if scope.rule.decision_method("max_drop") != "value":
        sentences.append(variation_note(list(comparisons.values())))
    return " ".join(sentences)


def _length_then_recency(dates: Sequence[datetime.date]) -> tuple[object, ...]:
    return len(dates), *reversed(dates)


def _runs_text(dates: Sequence[datetime.date]) -> str:
    return f"{plural(len(dates), 'run')} ({span_of_dates(dates)})"


def variation_note(comparisons: Sequence[RunComparison]) -> str:
    """A sentence on whether the tests could allow for day-to-day variation."""
    variations = [comparison.variation for comparison in comparisons]
    unmeasured = [variation for variation in variations if not variation.is_measured]
    if not unmeasured:
        return "The test allows for sampling error and for the day-to-day variation between runs."
    where = "" if len(unmeasured) == len(variations) else f" in {plural(len(unmeasured), 'place')}"
    basis = "sampling error alone"
    if any(variation.deviation for variation in unmeasured):
        basis = "sampling error and a rough allowance for it"
    return (
        f"There are too few previous runs to measure day-to-day variation{where}, so the test "
        f"rests on {basis}."
    )
