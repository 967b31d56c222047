"""Holding all the rules against an evaluation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from confusion._base.errors import InputError, UsageError
from confusion._base.frozen import FrozenMap
from confusion._evaluate.analyses import findings
from confusion._result.evaluation import Evaluation
from confusion._result.records import Definition
from confusion._result.respell import spelled_like
from confusion._result.verdicts import RuleResult, Verdict
from confusion._rules.alerts import as_alert, refuse_repeated_names
from confusion._rules.decide import worst
from confusion._rules.judge import judge
from confusion._rules.places import Scope
from confusion._rules.previous import previous_runs
from confusion._rules.rule import Rule
from confusion._rules.runs import Run, first_with_same_input
from confusion._rules.trend import trend

# Chooses the previous runs for the trend where no rule has a max_drop. It is never judged.
_DEFAULT_TREND_RULE = Rule(metric="accuracy", max_drop=0)


@dataclass(frozen=True, repr=False)
class Outcome:
    """What `check` found. It is true if every rule passed or only warned, and prints the rules.

    `evaluation` is the one checked, now with its rules and trend, ready for a report.
    """

    verdict: Verdict
    rules: tuple[RuleResult, ...]
    evaluation: Evaluation

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def __repr__(self) -> str:
        lines = []
        for rule in self.rules:
            name = f" ({rule.name})" if rule.name else ""
            lines.append(f"{rule.status}{name}: {rule.text} {rule.note}".rstrip())
            lines += [f"  {check.text}" for check in rule.checks if check.status != "pass"]
        return "\n".join(lines)


def check(
    evaluation: Evaluation,
    rules: Iterable[Rule],
    /,
    *,
    history: Iterable[Evaluation] = (),
    pinned: Mapping[str, Evaluation] | None = None,
) -> Outcome:
    """Judge an evaluation by some rules. It is pure, and made for `assert`.

    Args:
        evaluation: What `evaluate` or `frames.evaluate` gave.
        rules: What must hold.
        history: Earlier, dated evaluations, which `max_drop` compares with.
        pinned: The evaluations that rules name as their `pin`.

    >>> from confusion import Counts, evaluate
    >>> ev = evaluate(Counts(tp=10, fp=35, fn=40, tn=15))
    >>> check(ev, [Rule(metric="recall", at_least=0.8)])  # doctest: +ELLIPSIS
    fail: Recall must not be under 80%.
      Recall for all rows is 20.0% (10 of 50; 95% interval 11.2% to 33.0%). The rule ...
    """
    if not isinstance(evaluation, Evaluation):
        raise UsageError(f"check takes an Evaluation, not a {type(evaluation).__name__}.")
    runs = [Run.of(past_evaluation) for past_evaluation in history]
    if len({run.date for run in runs}) < len(runs):
        raise InputError("A history holds one evaluation for each date, but a date is there twice.")
    judged = with_rules(evaluation, list(rules), runs, pinned or {})
    if judged.verdict is None:
        raise InputError("There are no rules to check.")
    return Outcome(judged.verdict, judged.rules, judged)


def with_rules(
    today: Evaluation, rules: Sequence[Rule], runs: Sequence[Run], pinned: Mapping[str, Evaluation]
) -> Evaluation:
    """The evaluation with its rules' results, its verdict, its trend and updated findings."""
    refuse_repeated_names(rules)
    today = replace(today, same_input_as=first_with_same_input(today, runs))
    runs = [_spelled_like(run, today) for run in runs]
    pinned = {name: spelled_like(result, today) for name, result in pinned.items()}
    scopes = [Scope(rule, today, previous_runs(rule, today, runs, pinned)) for rule in rules]
    results = tuple(as_alert(scope.rule, judge(scope), today, runs) for scope in scopes)
    rule_definitions = {
        rule.resolved_metric.name: Definition.of(rule.resolved_metric)
        for rule in rules
        if rule.metric
    }
    judged = replace(
        today,
        rules=results,
        verdict=worst(result.verdict for result in results) if results else None,
        definitions=FrozenMap({**today.definitions, **rule_definitions}),
    )
    drop_scopes = [scope for scope in scopes if scope.rule.max_drop is not None]
    if drop_scopes:
        previous = drop_scopes[0].previous
    else:
        previous = previous_runs(_DEFAULT_TREND_RULE, today, runs, {})
    judged = replace(judged, trend=trend(judged, scopes, runs, previous))
    return replace(judged, findings=findings(judged))


def _spelled_like(run: Run, today: Evaluation) -> Run:
    """The run, whose classes and groups will be spelled as today's are once it is loaded."""
    return replace(run, load=lambda: spelled_like(run.evaluation, today))
