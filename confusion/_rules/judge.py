"""Holding one rule against an evaluation."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from confusion._base.errors import InputError
from confusion._features.groups.gaps import compare_groups
from confusion._features.groups.standards import Standards
from confusion._metrics.over_classes import lacks_truth
from confusion._metrics.types import Metric, Subject
from confusion._result.records import Where
from confusion._result.sample import Sample
from confusion._result.verdicts import Check, Limit, NotJudged, RuleResult, Verdict
from confusion._rules import wording
from confusion._rules.of_input import input_checks, input_demands
from confusion._rules.places import Scope
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support, row_count, support

_SLACK = 1e-12  # so that 0.3 - 0.2 does not break a limit of 0.1
_GAPS: tuple[Limit, ...] = ("max_gap", "min_ratio")
_VANISHED = Estimate(
    reason="it had rows in earlier runs, and has none now (if that is meant, set accept)"
)
_GRAVEST_FIRST: tuple[Verdict, ...] = ("fail", "undetermined", "pass")


def worst(statuses: Iterable[Verdict]) -> Verdict:
    return min(statuses, key=_GRAVEST_FIRST.index, default="pass")


def judge(scope: Scope) -> RuleResult:
    rule, today = scope.rule, scope.today
    of_input = list(input_checks(rule, today))
    result = RuleResult(metric=None, text="", status="pass", checks=())
    if rule.metric is not None:
        result = _of_metric(scope)
    checks = sorted([*of_input, *result.checks], key=lambda c: _GRAVEST_FIRST.index(c.status))
    return replace(
        result,
        text=" ".join(filter(None, [result.text, input_demands(rule)])),
        status=worst([result.status, *(check.status for check in of_input)]),
        checks=tuple(checks),
    )


def _of_metric(scope: Scope) -> RuleResult:
    rule, today, previous = scope.rule, scope.today, scope.previous
    result = RuleResult(
        metric=rule._metric.name,
        text=wording.of_rule(rule, today),
        status="undetermined",
        checks=(),
    )
    if not today.rows.counted:
        return replace(result, note="There are no rows to judge.")
    if rule.against == "baseline" and not today.overall._both_models:
        raise InputError(
            'A rule has against = "baseline". Name the other model\'s column as baseline.'
        )

    kinds = [kind for kind in rule._limits if kind not in _GAPS]
    judged, skipped = _sort_places(scope) if kinds else ([], [])
    statuses: list[Verdict] = ["undetermined"] if kinds and not judged else []
    notes = [f"No place has the {rule.min_count} rows that the rule asks for."] if statuses else []
    if "max_drop" in kinds and rule.against == "history":
        notes.append(previous.note)
        if not previous.results:
            kinds.remove("max_drop")
            statuses.append(previous.missing)

    pairs = [(kind, where) for kind in kinds for where in judged]
    checks = [_check(scope, kind, where, len(pairs)) for kind, where in pairs]
    for found in _gap_checks(scope) if rule._between_groups else ():
        if isinstance(found, Check):
            checks.append(found)
        else:
            skipped.append(found)
    checks = [replace(check, text=wording.of_check(check, rule, today)) for check in checks]
    return replace(
        result,
        status=worst([*statuses, *(check.status for check in checks)]),
        checks=tuple(sorted(checks, key=_gravity)),
        not_judged=tuple(dict.fromkeys(skipped)),
        note=" ".join(notes),
    )


def _gravity(check: Check) -> tuple[int, float]:
    judged = check.drop or check.estimate
    excess = _sign(check.kind) * (judged.value - check.limit) if judged.defined else 0
    return _GRAVEST_FIRST.index(check.status), -excess


def _sort_places(scope: Scope) -> tuple[list[Where], list[NotJudged]]:
    """The places to judge, and those with too few rows."""
    judged, skipped = [], []
    metric, least = scope.rule._metric, scope.rule.min_count or 0
    for where in scope.places():
        sample = scope.today._slice(where.by, where.key)
        subject = None if sample is None else scope.subject(sample, where)
        behind = Support(0) if subject is None else support(metric, subject)
        vanished = not behind.rows and scope.was_judged(where, least)
        if vanished or (subject is not None and behind.rows >= least):
            judged.append(where)
        elif subject is not None:
            estimate = scope.today.settings._estimator.estimate(metric, subject)
            skipped.append(NotJudged(**vars(where), estimate=estimate, support=behind))
    return judged, skipped


def _check(scope: Scope, kind: Limit, where: Where, among: int) -> Check:
    rule, usual = scope.rule, scope.today.settings._estimator
    metric, sample = rule._metric, scope.today._slice(where.by, where.key)
    if sample is None:
        return _decided(scope, kind, where, _VANISHED, Support(0))
    # Each check is one-sided, so two of them use up one two-sided interval's chance of error.
    sides = 2 if kind == "max_drop" and metric.better is None else 1
    deciding = usual.among(among * sides / 2) if rule._decide(kind) == "significant" else usual
    subject = scope.subject(sample, where)
    behind = support(metric, subject)
    if kind != "max_drop":
        return _decided(scope, kind, where, deciding.estimate(metric, subject), behind)
    now = usual.estimate(metric, subject)
    if rule.against == "baseline":
        both = sample._both_models
        assert both is not None
        old = scope.subject(Sample(both._baseline_kinds), where)
        gain = deciding.difference(metric, both, scope.label(where))
    elif before := scope.before(where):
        old = before
        _refuse_a_total(metric, subject)
        gain = deciding.change(metric, subject, old)
    else:
        return _without_baseline(scope, where, now, behind)
    drop = _drop(gain, metric)
    check = _decided(scope, kind, where, drop, behind)
    return replace(check, estimate=now, baseline=usual.estimate(metric, old), drop=drop)


def _drop(gain: Estimate, metric: Metric) -> Estimate:
    """How much worse it got; or, where neither way is better, how far it moved."""
    if metric.better == "lower" or not gain.defined:
        return gain
    fall = replace(gain, value=0 - gain.value, low=0 - gain.high, high=0 - gain.low)
    if metric.better == "higher":
        return fall
    move = fall if gain.value < 0 else gain
    return replace(move, low=max(move.low, 0), high=max(move.high, -move.low))


def _refuse_a_total(metric: Metric, subject: Subject) -> None:
    """A user's metric that grows with the rows cannot be compared with several runs pooled."""
    if not (metric._takes_arrays or lacks_truth(metric, subject)):
        once, twice = metric._value(subject), metric._value(subject._merge([subject, subject]))  # type: ignore[union-attr,list-item]
        if once and math.isclose(twice, 2 * once):
            raise InputError(
                f"max_drop needs a rate or a score, but {metric.name} grows with the rows."
            )


def _without_baseline(scope: Scope, where: Where, now: Estimate, behind: Support) -> Check:
    """A new group is on its first run, and passes as a first run does."""
    check = _decided(scope, "max_drop", where, now, behind)
    return replace(check, status="pass" if now.defined else "undetermined")


def _gap_checks(scope: Scope) -> Iterator[Check | NotJudged]:
    rule, today = scope.rule, scope.today
    places = [Where(by=by, label=label) for by in scope.breakdowns() for label in scope.labels()]
    kinds = [kind for kind in _GAPS if kind in rule._limits]
    # Never less corrected than the report's own gaps, so that one gap has one interval.
    standards = Standards.of(today, max(len(places), len(today.disparities)), rule.min_count)
    for where in places:
        subjects = {k: scope.subject(s, where) for k, s in today._breakdowns[where.by].items()}
        found = compare_groups(rule._metric, subjects, where.by, standards)
        ends = sorted((g for g in found.gaps if g._sets_a_gap), key=lambda g: g.estimate.value)
        behind = Support(sum(gap.support.rows for gap in ends))
        for kind in kinds:
            estimate = found.difference if kind == "max_gap" else found.ratio
            check = _decided(scope, kind, where, estimate, behind)
            yield replace(check, text=wording.of_extremes(ends, rule))
        for gap in found.gaps:
            place = replace(where, key=gap.key)
            excused = row_count(subjects[gap.key]) < (rule.min_count or 0)
            if not (gap.estimate.defined or excused):
                yield _decided(scope, kinds[0], place, gap.estimate, gap.support)
            elif gap.small:
                yield NotJudged(**vars(place), estimate=gap.estimate, support=gap.support)
        for group in scope.groups(where.by, where.label):
            if group.key not in subjects and scope.was_judged(group, int(standards.min_count)):
                yield _decided(scope, kinds[0], group, _VANISHED, Support(0))


def _sign(kind: str) -> int:
    """1 where the limit is a ceiling, and -1 where it is a floor."""
    return -1 if kind in ("at_least", "min_ratio") else 1


def _decided(scope: Scope, kind: Limit, where: Where, estimate: Estimate, behind: Support) -> Check:
    limit, decide = scope.rule._limits[kind], scope.rule._decide(kind)
    value, *ends = (
        _sign(kind) * (each - limit) > _SLACK
        for each in (estimate.value, estimate.low, estimate.high)
    )
    status: Verdict = "pass"
    if not estimate.defined or (estimate.reason and decide != "value"):
        status = "undetermined"
    elif all(ends) if decide == "significant" else value:
        status = "fail"
    elif decide == "proven" and any(ends):
        status = "undetermined"
    return Check(
        **vars(where),
        kind=kind,
        limit=limit,
        decide=decide,
        status=status,
        estimate=estimate,
        support=behind,
        text="",
    )
