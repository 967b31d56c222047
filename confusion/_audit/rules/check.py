"""Holding all the rules against an evaluation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from confusion._audit.evaluation import Evaluation
from confusion._audit.findings import findings
from confusion._audit.records import Definition, RuleResult, Verdict
from confusion._audit.rules.judge import judge, worst
from confusion._audit.rules.places import Scope
from confusion._audit.rules.rule import Rule
from confusion._audit.rules.runs import Run, baseline_for
from confusion._audit.rules.trend import trend
from confusion._counts.errors import InputError, UsageError
from confusion._counts.frozen import FrozenMap

_USUAL_BASELINE = Rule(metric="accuracy", max_drop=0)


@dataclass(frozen=True, repr=False)
class Outcome:
    """What `check` found. It is true only if every rule passed, and prints those that did not.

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
            lines.append(f"{rule.status}: {rule.text} {rule.note}".rstrip())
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

    `history` holds earlier, dated evaluations for `max_drop`; `pinned` holds those that rules name.

    >>> from confusion import Counts, evaluate
    >>> check(evaluate(Counts(tp=10, fp=35, fn=40, tn=15)), [Rule(metric="recall", at_least=0.8)])
    fail: Recall must not be under 80%.
      Recall for all rows is 20.0% (10 of 50; 11.2% to 33.0%); the limit is at least 80%.
    """
    if not isinstance(evaluation, Evaluation):
        raise UsageError(f"check takes an Evaluation, not a {type(evaluation).__name__}.")
    runs = [Run.of(each) for each in history]
    if len({run.date for run in runs}) < len(runs):
        raise InputError("A history holds one evaluation for each date, but a date is there twice.")
    judged = with_rules(evaluation, list(rules), runs, pinned or {})
    if judged.verdict is None:
        raise InputError("There are no rules to check.")
    return Outcome(judged.verdict, judged.rules, judged)


def with_rules(
    today: Evaluation, rules: Sequence[Rule], runs: Sequence[Run], pinned: Mapping[str, Evaluation]
) -> Evaluation:
    scopes = [Scope(rule, today, baseline_for(rule, today, runs, pinned)) for rule in rules]
    results = tuple(map(judge, scopes))
    used = {rule._metric.name: Definition._of(rule._metric) for rule in rules}
    judged = replace(
        today,
        rules=results,
        verdict=worst(result.status for result in results) if results else None,
        definitions=FrozenMap({**today.definitions, **used}),
    )
    dropping = [each.baseline for each in scopes if each.rule.max_drop is not None]
    baseline = dropping[0] if dropping else baseline_for(_USUAL_BASELINE, today, runs, {})
    judged = replace(judged, trend=trend(judged, rules, runs, baseline))
    return replace(judged, findings=findings(judged))
