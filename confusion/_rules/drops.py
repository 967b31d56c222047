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
from confusion._rules.course import Course, course_of
from confusion._rules.decide import decided
from confusion._rules.places import Scope
from confusion._rules.runs import Demand
from confusion._stats.estimate import Estimate
from confusion._stats.support import support

_ALL_FAILED = "Every earlier run failed here. To accept this level, set accept to a date."


def course_at(scope: Scope, where: Where) -> Course | None:
    """The place beside its previous runs, less those in which this rule found an incident."""
    decide = scope.rule.decision_method("max_drop")
    failed = _failures(scope, where)
    trusts_failures = decide != "significant"
    return course_of(
        scope.rule.resolved_metric, where, scope.previous, failed, trusts_failures=trusts_failures
    )


def _failures(scope: Scope, where: Where) -> list[bool]:
    rule = scope.rule
    demand = Demand(
        "max_drop", rule.limits["max_drop"], rule.decision_method("max_drop"), rule.compared_with
    )
    return [
        run.status(rule.resolved_metric.name, where, demand, any_limit=True) == "fail"
        for run in scope.previous.runs
    ]


def against_baseline_model(scope: Scope, where: Where, sample: Sample, checks: int) -> Check:
    metric, usual = scope.rule.resolved_metric, scope.today.settings.estimator
    deciding = usual
    if scope.rule.decision_method("max_drop") == "significant":
        # Each check is one-sided, so two of them use up one two-sided interval's chance of error.
        deciding = usual.among(checks * _sides(metric) / 2)
    both = sample.both_models
    assert both is not None
    new, old = scope.subject(sample, where), scope.subject(Sample(both.baseline_kinds), where)
    return _compared(scope, where, new, old, deciding.difference(metric, both, scope.label(where)))


def against_previous_runs(
    scope: Scope, where: Where, sample: Sample, course: Course | None, checks: int
) -> Check:
    metric, usual = scope.rule.resolved_metric, scope.today.settings.estimator
    subject = scope.subject(sample, where)
    now = usual.estimate(metric, subject)
    if course is None or not now.defined:
        check = decided(scope.rule, "max_drop", where, now, support(metric, subject))
        if not now.defined:
            return check
        if any(_failures(scope, where)[scope.previous.first :]):
            return replace(check, status="undetermined", text=_ALL_FAILED)
        return replace(check, status="pass")  # a new group is on its first run

    _refuse_a_total(metric, subject)
    is_tested = scope.rule.decision_method("max_drop") == "significant"
    change = course.change(usual.for_alarms(checks * _sides(metric)) if is_tested else usual)
    check = _compared(scope, where, *course.subjects, change)
    remarks = [_terms_sentence(course)]
    if is_tested and check.status == "pass" and _goes_on(check, course):
        assert course.lasting is not None
        check = replace(check, status="fail")
        remarks.append(
            f"The runs that failed before it averaged {figure(course.lasting, metric)}, and this "
            "one is not yet half-way back."
        )
    if check.status == "fail":
        remarks.append(mix_sentence(course.mix(), metric, scope.today.phrases))
        if is_tested and not course.variation.is_measured:
            remarks.append("With so few previous runs, this may be day-to-day variation.")
    deviation = course.variation.deviation if course.variation.is_measured else None
    return replace(check, variation=deviation, text=" ".join(filter(None, remarks)))


def _sides(metric: Metric) -> int:
    return 2 if metric.better is None else 1


def _compared(scope: Scope, where: Where, new: Subject, old: Subject, gain: Estimate) -> Check:
    metric, usual = scope.rule.resolved_metric, scope.today.settings.estimator
    drop = _drop(gain, metric)
    return replace(
        decided(scope.rule, "max_drop", where, drop, support(metric, new)),
        estimate=usual.estimate(metric, new),
        baseline=usual.estimate(metric, old),
        drop=drop,
    )


def _drop(gain: Estimate, metric: Metric) -> Estimate:
    """How much worse it got; or, where neither way is better, how far it moved."""
    if metric.better == "lower" or not gain.defined:
        return gain
    fall = replace(gain, value=0 - gain.value, low=0 - gain.high, high=0 - gain.low)
    if metric.better == "higher":
        return fall
    move = fall if gain.value < 0 else gain
    return replace(move, low=max(move.low, 0), high=max(move.high, -move.low))


def _goes_on(check: Check, course: Course) -> bool:
    """Whether a lasting drop has not yet come half of the way back to the limit."""
    if course.lasting is None or check.baseline is None or check.drop is None:
        return False
    level = check.baseline.value
    depth = abs(course.lasting - level)
    same_side = (course.lasting < level) == (check.estimate.value < level)
    return same_side and depth > check.limit and check.drop.value > (depth + check.limit) / 2


def _refuse_a_total(metric: Metric, subject: Subject) -> None:
    """A user's metric that grows with the rows cannot be compared with several runs pooled."""
    if not (metric.takes_arrays or lacks_truth(metric, subject)):
        once, twice = metric.value_of(subject), metric.value_of(subject.merge([subject, subject]))  # type: ignore[union-attr,list-item]
        if once and math.isclose(twice, 2 * once):
            raise InputError(
                f"max_drop needs a rate or a score, but {metric.name} grows with the rows."
            )


def _terms_sentence(course: Course) -> str:
    """Says why the figures differ from those that each run reported, if they do."""
    terms, metric = course.terms, course.terms.metric
    if terms.classes is None:
        return ""
    noun = course.now.row_type.class_noun
    if terms.averaged is not None:
        whole = replace(terms, averaged=None)
        if course.subjects == (whole.subject(course.now), whole.subject(course.before)):
            return ""
        return f"Both figures are over the {plural(len(terms.averaged), noun)} that both have."
    if noun == "label" and course.now.classes != terms.classes:
        reported = metric.value_of(course.now.subject(metric, None))
        if reported != metric.value_of(terms.subject(course.now)):
            labels = plural(len(terms.classes.labels), noun)
            return f"Both figures are over the {labels} of all the runs."
    return ""


def basis_note(courses: Mapping[Where, Course], scope: Scope) -> str:
    """Which runs the rule's checks were compared with, and what their test allows for."""
    sentences = []
    if courses and not scope.previous.pinned:
        usual = max((list(course.dates) for course in courses.values()), key=_recency)
        sentences.append(f"The comparison pools {_runs(usual)}.")
        others = [
            f"for {scope.today.phrases.where(where)} it pools {_runs(course.dates)}"
            for where, course in courses.items()
            if course.dates != usual
        ]
        if others:
            sentences.append(
                f"Runs in which a place had dropped, or had no rows, are left out, so "
                f"{listing(others, most=2)}."
            )
    if courses and scope.rule.decision_method("max_drop") != "value":
        sentences.append(variation_note(list(courses.values())))
    return " ".join(sentences)


def _recency(dates: Sequence[datetime.date]) -> tuple[object, ...]:
    return len(dates), *reversed(dates)


def _runs(dates: Sequence[datetime.date]) -> str:
    return f"{plural(len(dates), 'run')} ({span_of_dates(dates)})"


def variation_note(courses: Sequence[Course]) -> str:
    unmeasured = [course for course in courses if not course.variation.is_measured]
    if not unmeasured:
        return "The test allows for sampling error and for the day-to-day variation between runs."
    where = "" if len(unmeasured) == len(courses) else f" in {plural(len(unmeasured), 'place')}"
    basis = "sampling error alone"
    if any(course.variation.deviation for course in unmeasured):
        basis = "sampling error and a rough allowance for it"
    return (
        f"There are too few previous runs to measure day-to-day variation{where}, so the test "
        f"rests on {basis}."
    )
