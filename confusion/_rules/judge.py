"""Holding one rule against an evaluation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from confusion._base.errors import InputError
from confusion._features.groups.gaps import compare_groups
from confusion._features.groups.standards import Standards
from confusion._result.records import Where
from confusion._result.summary import misreads_selections
from confusion._result.uneven_truth import is_biased
from confusion._result.verdicts import Check, Limit, NotJudged, RuleResult, Verdict
from confusion._rules import drops, wording
from confusion._rules.course import Course
from confusion._rules.decide import GRAVEST_FIRST, decided, excess, worst
from confusion._rules.of_input import input_checks, input_demands
from confusion._rules.places import Scope
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support, row_count, support

_GAPS: tuple[Limit, ...] = ("max_gap", "min_ratio")
_VANISHED = Estimate(
    reason="it had rows in earlier runs, and has none now (if that is meant, set accept)"
)


def judge(scope: Scope) -> RuleResult:
    rule, today = scope.rule, scope.today
    of_input = list(input_checks(rule, today))
    result = RuleResult(metric=None, text="", status="pass", checks=())
    if rule.metric is not None:
        result = _of_metric(scope)
    checks = sorted([*of_input, *result.checks], key=lambda c: GRAVEST_FIRST.index(c.status))
    return replace(
        result,
        text=" ".join(filter(None, [result.text, input_demands(rule)])),
        status=worst([result.status, *(check.status for check in of_input)]),
        checks=tuple(checks),
    )


def _of_metric(scope: Scope) -> RuleResult:
    rule, today, previous = scope.rule, scope.today, scope.previous
    result = RuleResult(
        metric=rule.resolved_metric.name,
        text=wording.of_rule(rule, today),
        status="undetermined",
        checks=(),
    )
    if not today.rows.counted:
        return replace(result, note="There are no rows to judge.")
    if rule.against == "baseline" and not today.overall.both_models:
        raise InputError(
            'A rule has against = "baseline". Name the other model\'s column as baseline.'
        )
    if rule.against == "baseline" and misreads_selections(today, rule.resolved_metric):
        raise InputError(
            f"With invalid answers counted as wrong, the baseline's "
            f"{rule.resolved_metric.name} is not "
            'known. To compare the two, set invalid = "drop".'
        )

    kinds = [kind for kind in rule.limits if kind not in _GAPS]
    judged, skipped = _sort_places(scope) if kinds else ([], [])
    statuses: list[Verdict] = ["undetermined"] if kinds and not judged else []
    notes = [f"No place has the {rule.min_count} rows that the rule asks for."] if statuses else []
    if rule.looks_back and previous.missing:
        kinds.remove("max_drop")
        statuses.append(previous.missing)
    courses = {}
    if rule.looks_back and not previous.missing:
        courses = {where: course for where in judged if (course := drops.course_at(scope, where))}
    if rule.looks_back:
        notes += filter(None, [drops.basis_note(courses, scope), previous.note])

    pairs = [(kind, where) for kind in kinds for where in judged]
    checks = [_check(scope, kind, where, courses.get(where), len(pairs)) for kind, where in pairs]
    for found in _gap_checks(scope) if rule.between_groups else ():
        if isinstance(found, Check):
            checks.append(found)
        else:
            skipped.append(found)
    checks = [replace(check, text=wording.of_check(check, rule, today)) for check in checks]
    checks = _unless_biased(checks, scope)
    return replace(
        result,
        status=worst([*statuses, *(check.status for check in checks)]),
        checks=tuple(sorted(checks, key=_gravity)),
        not_judged=tuple(dict.fromkeys(skipped)),
        note=" ".join(notes),
    )


def _unless_biased(checks: Sequence[Check], scope: Scope) -> list[Check]:
    metric, today = scope.rule.resolved_metric, scope.today
    usual = today.settings.label_for(metric) if any(c.label is None for c in checks) else None
    biased = {
        label
        for label in {check.label for check in checks}
        if is_biased(today, metric, usual if label is None else label)
    }
    why = "It cannot be judged, since the truth is missing more often for some predictions."
    return [
        replace(check, status="undetermined", text=f"{check.text} {why}")
        if check.label in biased
        else check
        for check in checks
    ]


def _gravity(check: Check) -> tuple[int, float]:
    judged = check.drop or check.estimate
    over = excess(check.kind, judged.value, check.limit) if judged.defined else 0
    return GRAVEST_FIRST.index(check.status), -over


def _sort_places(scope: Scope) -> tuple[list[Where], list[NotJudged]]:
    """The places to judge, and those with too few rows."""
    judged, skipped = [], []
    metric, least = scope.rule.resolved_metric, scope.rule.min_count or 0
    for where in scope.places():
        sample = scope.today.slice_at(where.by, where.key)
        subject = None if sample is None else scope.subject(sample, where)
        behind = Support(0) if subject is None else support(metric, subject)
        vanished = not behind.rows and scope.was_judged(where, least)
        if vanished or (subject is not None and behind.rows >= least):
            judged.append(where)
        elif subject is not None:
            estimate = scope.today.settings.estimator.estimate(metric, subject)
            skipped.append(NotJudged(**vars(where), estimate=estimate, support=behind))
    return judged, skipped


def _check(scope: Scope, kind: Limit, where: Where, course: Course | None, checks: int) -> Check:
    """One of a rule's so many `checks`. `course` is for a rule that looks back."""
    rule, estimator = scope.rule, scope.today.settings.estimator
    metric, sample = rule.resolved_metric, scope.today.slice_at(where.by, where.key)
    if sample is None:
        return decided(rule, kind, where, _VANISHED, Support(0))
    if kind == "max_drop" and rule.against == "baseline":
        return drops.against_baseline_model(scope, where, sample, checks)
    if kind == "max_drop":
        return drops.against_previous_runs(scope, where, sample, course, checks)
    if rule.decision_method(kind) == "significant":
        # Each check is one-sided, so two of them use up one two-sided interval's chance of error.
        estimator = estimator.among(checks / 2)
    subject = scope.subject(sample, where)
    return decided(rule, kind, where, estimator.estimate(metric, subject), support(metric, subject))


def _gap_checks(scope: Scope) -> Iterator[Check | NotJudged]:
    rule, today = scope.rule, scope.today
    places = [Where(by=by, label=label) for by in scope.breakdowns() for label in scope.labels()]
    kinds = [kind for kind in _GAPS if kind in rule.limits]
    # Never less corrected than the report's own gaps, so that one gap has one interval.
    standards = Standards.of(today, max(len(places), len(today.disparities)), rule.min_count)
    for where in places:
        subjects = {k: scope.subject(s, where) for k, s in today.breakdowns[where.by].items()}
        found = compare_groups(rule.resolved_metric, subjects, where.by, standards)
        ends = sorted((g for g in found.gaps if g.sets_a_gap), key=lambda g: g.estimate.value)
        behind = Support(sum(gap.support.rows for gap in ends))
        for kind in kinds:
            estimate = found.difference if kind == "max_gap" else found.ratio
            check = decided(rule, kind, where, estimate, behind)
            yield replace(check, text=wording.of_extremes(ends, rule))
        for gap in found.gaps:
            place = replace(where, key=gap.key)
            excused = row_count(subjects[gap.key]) < (rule.min_count or 0)
            if not (gap.estimate.defined or excused):
                yield decided(rule, kinds[0], place, gap.estimate, gap.support)
            elif gap.small:
                yield NotJudged(**vars(place), estimate=gap.estimate, support=gap.support)
        for group in scope.groups(where.by, where.label):
            if group.key not in subjects and scope.was_judged(group, int(standards.min_count)):
                yield decided(rule, kinds[0], group, _VANISHED, Support(0))
