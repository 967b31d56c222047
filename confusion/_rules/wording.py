"""Rules and checks as sentences."""

from collections.abc import Sequence

from confusion._base.text import exact, listing
from confusion._counts.groups import key_text
from confusion._metrics.composite import in_sentence
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import Gap
from confusion._result.phrases import (
    capital,
    columns,
    explained,
    figure,
    gap_with_interval,
    quote,
)
from confusion._result.verdicts import Check
from confusion._rules.rule import Rule

_WORSE = {"higher": "drop", "lower": "rise", None: "change"}
_COMPARED_WITH = {
    "history": "in previous runs",
    "pin": "in the pinned result",
    "baseline": "for the baseline model",
}
_HOW = {
    "value": "",
    "significant": ", beyond what chance explains",
    "proven": ", over its whole interval",
}


def limit_text(kind: str, limit: float, metric: Metric) -> str:
    if kind == "min_ratio" or not metric.percent:
        return exact(limit)
    return exact(round(100 * limit, 10)) + ("%" if kind in ("at_least", "at_most") else " points")


def of_rule(rule: Rule, ev: Evaluation) -> str:
    metric = rule.resolved_metric
    source = "the baseline model" if rule.against == "baseline" else "earlier runs"
    demands = []
    for kind, limit in rule.limits.items():
        shown = limit_text(kind, limit, metric)
        margin = f"more than {shown} " if limit else ""
        either_way = f" by more than {shown}" if limit else ""
        demand = {
            "at_least": f"not be under {shown}",
            "at_most": f"not be over {shown}",
            "max_gap": f"not differ between groups by more than {shown}",
            "min_ratio": f"not be, in any group, under {shown} times the highest group's",
            "max_drop": (
                f"not be {margin}worse than "
                if metric.better
                else f"not differ{either_way}, either way, from "
            )
            + ("the pinned result" if rule.pin else source),
        }[kind]
        demands.append(demand + _HOW[rule.decision_method(kind)])
    scope = "" if rule.label is None else f" of {ev.phrases.label(rule.label)}"
    by = f" by {columns(rule.by)}" if rule.by else ""
    scope += f" {'of' if rule.each == 'class' else 'in'} each {rule.each}" if rule.each else ""
    return f"{metric.title}{scope}{by} must {listing(demands)}."


def of_extremes(ordered: Sequence[Gap], rule: Rule) -> str:
    """The lowest and the highest group, with their counts."""
    ends = [
        f"{figure(gap.estimate.value, rule.resolved_metric)} "
        f"for {quote(key_text(gap.key))} ({gap.support})"
        for gap in (*ordered[:1], *ordered[1:][-1:])
    ]
    return f"It runs from {ends[0]} to {ends[1]}." if len(ends) == 2 else ""


def of_check(check: Check, rule: Rule, ev: Evaluation) -> str:
    """What, where, the value, its interval, the limit and the counts. Any `text` goes last."""
    metric, estimate = rule.resolved_metric, check.estimate
    limit = limit_text(check.kind, check.limit, metric)
    what = f"{in_sentence(metric.title)} for {ev.phrases.where(check)}"
    if check.kind in ("max_gap", "min_ratio") and not check.key:
        label = "" if check.label is None else f" of {ev.phrases.label(check.label)}"
        noun = "gap" if check.kind == "max_gap" else "lowest ratio"
        what = f"the {noun} in {in_sentence(metric.title)}{label} by {columns(check.by)}"
    if not estimate.defined:
        return capital(f"{what} is undefined: {estimate.reason}.")
    value = (
        f"{_apart(estimate.value, check, metric)} ({check.support}; {explained(estimate, metric)})"
    )
    if check.kind == "max_gap":
        value = gap_with_interval(estimate, metric)
    elif check.kind == "min_ratio":
        value = str(estimate)
    elif check.kind == "max_drop":
        if check.baseline is None or check.drop is None:
            return capital(f"{what} is {value}, with no baseline yet. {check.text}".rstrip())
        value += (
            f", against {figure(check.baseline.value, metric)} "
            f"{_COMPARED_WITH[rule.compared_with]}: "
            f"a {_WORSE[metric.better]} of "
            f"{gap_with_interval(check.drop, metric)}"
        )
    bound = "at least" if check.kind in ("at_least", "min_ratio") else "at most"
    allowed = (
        "none is allowed" if check.drop and not check.limit else f"the limit is {bound} {limit}"
    )
    return capital(f"{what} is {value}; {allowed}. {check.text}".rstrip())


def _apart(value: float, check: Check, metric: Metric) -> str:
    """The value, with digits enough not to read as the limit that it differs from."""
    if value == check.limit or figure(value, metric) != figure(check.limit, metric):
        return figure(value, metric)
    return f"{100 * value:.8g}%" if metric.percent else f"{value:.8g}"
