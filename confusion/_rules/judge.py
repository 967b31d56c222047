"""Holding one rule against an evaluation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from confusion._base.errors import InputError
from confusion._features.groups.gaps import compare_groups
from confusion._features.groups.standards import Standards
from confusion._result.records import Where
from confusion._result.summary import misreads_selections
from confusion._result.uneven_truth import is_biased
from confusion._result.verdicts import Check, Limit, NotJudged, RuleResult, Verdict
from confusion._rules import drops, wording
from confusion._rules.decide import GRAVEST_FIRST, decided, excess, worst
from confusion._rules.of_input import input_checks, input_demands
from confusion._rules.places import Scope
from confusion._rules.run_comparison import RunComparison
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support, row_count, support

_GAPS: tuple[Limit, ...] = ("max_gap", "min_ratio")
_VANISHED = Estimate(
    reason="it had rows in previous runs, and has none now (if that is meant, set accept)"
)


def judge(scope: Scope) -> RuleResult:
    """The result of a rule's limits on the input and on its metric, gravest check first."""
    rule = scope.rule
    of_input = list(input_checks(rule, scope.today))
    if rule.metric is None:
        result = RuleResult(metric=None, text="", status="pass", checks=())
    else:
        result = _judge_metric(scope)
    checks = [*of_input, *result.checks]
    checks.sort(key=lambda check: GRAVEST_FIRST.index(check.status))
    return replace(
        result,
        text=" ".join(filter(None, [result.text, input_demands(rule)])),
        status=worst([result.verdict, *(check.status for check in of_input)]),
        checks=tuple(checks),
    )


@dataclass
class _Judgement:
    """What a rule's limits come to. `statuses` are for limits that could not be checked at all."""

    checks: list[Check] = field(default_factory=list)
    not_judged: list[NotJudged] = field(default_factory=list)
    statuses: list[Verdict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _judge_metric(scope: Scope) -> RuleResult:
    rule, today = scope.rule, scope.today
    result = RuleResult(
        metric=rule.resolved_metric.name,
        text=wording.of_rule(rule, today),
        status="undetermined",
        checks=(),
    )
    if not today.rows.counted:
        return replace(result, note="There are no rows to judge.")
    if rule.against == "baseline":
        _require_baseline_model(scope)

    judgement = _judge_places(scope)
    if rule.between_groups:
        for outcome in _gap_checks(scope):
            if isinstance(outcome, Check):
                judgement.checks.append(outcome)
            else:
                judgement.not_judged.append(outcome)
    checks = [
        replace(check, text=wording.of_check(check, rule, today)) for check in judgement.checks
    ]
    checks = _undetermined_where_biased(checks, scope)
    return replace(
        result,
        status=worst([*judgement.statuses, *(check.status for check in checks)]),
        checks=tuple(sorted(checks, key=_gravity)),
        not_judged=tuple(dict.fromkeys(judgement.not_judged)),
        note=" ".join(judgement.notes),
    )


def _require_baseline_model(scope: Scope) -> None:
    metric = scope.rule.resolved_metric
    if not scope.today.overall.both_models:
        raise InputError(
            'A rule has against = "baseline". Name the other model\'s column as baseline.'
        )
    if misreads_selections(scope.today, metric):
        raise InputError(
            f"With invalid answers counted as wrong, the baseline's {metric.name} is not "
            'known. To compare the two, set invalid = "drop".'
        )


def _judge_places(scope: Scope) -> _Judgement:
    """Check `at_least`, `at_most` and `max_drop` at each place that has rows enough."""
    rule, previous = scope.rule, scope.previous
    judgement = _Judgement()
    kinds = [kind for kind in rule.limits if kind not in _GAPS]
    if not kinds:
        return judgement
    places, judgement.not_judged = _places_to_judge(scope)
    if not places:
        judgement.statuses.append("undetermined")
        judgement.notes.append(f"No place has the {rule.min_count} rows that the rule asks for.")

    comparisons = {}
    if rule.looks_back:
        if previous.missing:
            kinds.remove("max_drop")
            judgement.statuses.append(previous.missing)
        else:
            for where in places:
                if comparison := drops.comparison_at(scope, where):
                    comparisons[where] = comparison
        judgement.notes += filter(None, [drops.basis_note(comparisons, scope), previous.note])

    check_count = len(kinds) * len(places)
    judgement.checks = [
        _check_at(scope, kind, where, comparisons.get(where), check_count)
        for kind in kinds
        for where in places
    ]
    return judgement


def _undetermined_where_biased(checks: Sequence[Check], scope: Scope) -> list[Check]:
    """The checks, with those undetermined whose figure is biased by rows that lack their truth."""
    metric, today = scope.rule.resolved_metric, scope.today
    labels = {check.label for check in checks}
    default_label = today.settings.label_for(metric) if None in labels else None
    biased_labels = {
        label
        for label in labels
        if is_biased(today, metric, default_label if label is None else label)
    }
    why = "It cannot be judged, since the truth is missing more often for some predictions."
    return [
        replace(check, status="undetermined", text=f"{check.text} {why}")
        if check.label in biased_labels
        else check
        for check in checks
    ]


def _gravity(check: Check) -> tuple[int, float]:
    """A sort key: by status, and then the farthest past the limit first."""
    estimate = check.drop or check.estimate
    past_limit = excess(check.kind, estimate.value, check.limit) if estimate.defined else 0
    return GRAVEST_FIRST.index(check.status), -past_limit


def _places_to_judge(scope: Scope) -> tuple[list[Where], list[NotJudged]]:
    """The places to judge, and those with too few rows. One whose rows vanished is judged."""
    metric = scope.rule.resolved_metric
    min_count = scope.rule.min_count or 0
    places = []
    too_small = []
    for where in scope.places():
        sample = scope.today.slice_at(where.by, where.key)
        if sample is None:
            if scope.was_judged(where, min_count):
                places.append(where)
            continue
        subject = scope.subject(sample, where)
        place_support = support(metric, subject)
        has_vanished = not place_support.rows and scope.was_judged(where, min_count)
        if has_vanished or place_support.rows >= min_count:
            places.append(where)
        else:
            estimate = scope.today.settings.estimator.estimate(metric, subject)
            too_small.append(NotJudged(**vars(where), estimate=estimate, support=place_support))
    return places, too_small


def _check_at(
    scope: Scope, kind: Limit, where: Where, comparison: RunComparison | None, check_count: int
) -> Check:
    """Check one limit at one place. A test is corrected for the rule's `check_count` checks."""
    rule = scope.rule
    sample = scope.today.slice_at(where.by, where.key)
    if sample is None:
        return decided(rule, kind, where, _VANISHED, Support(0))
    if kind == "max_drop" and rule.against == "baseline":
        return drops.against_baseline_model(scope, where, sample, check_count)
    if kind == "max_drop":
        return drops.against_previous_runs(scope, where, sample, comparison, check_count)
    estimator = scope.today.settings.estimator
    if rule.decision_method(kind) == "significant":
        # Each check is one-sided, so two of them use up one two-sided interval's chance of error.
        estimator = estimator.corrected_for(check_count / 2)
    metric = rule.resolved_metric
    subject = scope.subject(sample, where)
    return decided(rule, kind, where, estimator.estimate(metric, subject), support(metric, subject))


def _gap_checks(scope: Scope) -> Iterator[Check | NotJudged]:
    """Check `max_gap` and `min_ratio` for each breakdown and class of the rule."""
    rule, today = scope.rule, scope.today
    places = [Where(by=by, label=label) for by in scope.breakdowns() for label in scope.labels()]
    # Never less corrected than the report's own gaps, so that one gap has one interval.
    standards = Standards.of(today, max(len(places), len(today.disparities)), rule.min_count)
    for where in places:
        yield from _gap_checks_at(scope, where, standards)


def _gap_checks_at(scope: Scope, where: Where, standards: Standards) -> Iterator[Check | NotJudged]:
    """The checks of one breakdown's gap, and then the groups that could not take part in it."""
    rule = scope.rule
    kinds = [kind for kind in _GAPS if kind in rule.limits]
    samples = scope.today.breakdowns[where.by]
    subjects = {key: scope.subject(sample, where) for key, sample in samples.items()}
    disparity = compare_groups(rule.resolved_metric, subjects, where.by, standards)
    compared = [gap for gap in disparity.gaps if gap.sets_a_gap]
    compared.sort(key=lambda gap: gap.estimate.value)
    compared_rows = Support(sum(gap.support.rows for gap in compared))
    for kind in kinds:
        estimate = disparity.difference if kind == "max_gap" else disparity.ratio
        check = decided(rule, kind, where, estimate, compared_rows)
        yield replace(check, text=wording.of_extremes(compared, rule))

    for gap in disparity.gaps:
        group = replace(where, key=gap.key)
        is_excused = row_count(subjects[gap.key]) < (rule.min_count or 0)
        if not (gap.estimate.defined or is_excused):
            yield decided(rule, kinds[0], group, gap.estimate, gap.support)
        elif gap.small:
            yield NotJudged(**vars(group), estimate=gap.estimate, support=gap.support)
    for group in scope.groups(where.by, where.label):
        if group.key not in subjects and scope.was_judged(group, int(standards.min_count)):
            yield decided(rule, kinds[0], group, _VANISHED, Support(0))
