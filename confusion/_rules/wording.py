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
from confusion._result.verdicts import Check, Limit
from confusion._rules.rule import Rule

_WORSE = {"higher": "drop", "lower": "rise", None: "change"}
_COMPARED_WITH = {
    "history": "in previous runs",
    "pin": "in the pinned result",
    "baseline": "for the baseline model",
}
_DECISION_CLAUSES = {
    "value": "",
    "significant": ", beyond what chance explains",
    "proven": ", over its whole interval",
}


def limit_text(kind: str, limit: float, metric: Metric) -> str:
    """A limit in its unit: a plain number, a percentage, or points for a gap or a drop."""
    if kind == "min_ratio" or not metric.percent:
        return exact(limit)
    return exact(round(100 * limit, 10)) + ("%" if kind in ("at_least", "at_most") else " points")


def of_rule(rule: Rule, ev: Evaluation) -> str:
    """Such as: Recall of each class must not be under 80%."""
    demands = [
        _demand(rule, kind, limit) + _DECISION_CLAUSES[rule.decision_method(kind)]
        for kind, limit in rule.limits.items()
    ]
    subject = rule.resolved_metric.title
    if rule.label is not None:
        subject += f" of {ev.phrases.label(rule.label)}"
    if rule.each == "class":
        subject += " of each class"
    elif rule.each == "group":
        subject += " in each group"
    if rule.by:
        subject += f" by {columns(rule.by)}"
    return f"{subject} must {listing(demands)}."


def _demand(rule: Rule, kind: Limit, limit: float) -> str:
    """One limit, as the words that follow "must"."""
    shown = limit_text(kind, limit, rule.resolved_metric)
    match kind:
        case "at_least":
            return f"not be under {shown}"
        case "at_most":
            return f"not be over {shown}"
        case "max_gap":
            return f"not differ between groups by more than {shown}"
        case "min_ratio":
            return f"not be, in any group, under {shown} times the highest group's"
        case "max_drop":
            if rule.resolved_metric.better:
                margin = f"more than {shown} " if limit else ""
                return f"not be {margin}worse than {_drop_source(rule)}"
            margin = f" by more than {shown}" if limit else ""
            return f"not differ{margin}, either way, from {_drop_source(rule)}"


def _drop_source(rule: Rule) -> str:
    if rule.pin:
        return "the pinned result"
    return "the baseline model" if rule.against == "baseline" else "earlier runs"


def of_extremes(lowest_first: Sequence[Gap], rule: Rule) -> str:
    """A sentence on the lowest and the highest group. It is empty with fewer than two groups."""
    if len(lowest_first) < 2:
        return ""

    def described(gap: Gap) -> str:
        value = figure(gap.estimate.value, rule.resolved_metric)
        return f"{value} for {quote(key_text(gap.key))} ({gap.support})"

    return f"It runs from {described(lowest_first[0])} to {described(lowest_first[-1])}."


def of_check(check: Check, rule: Rule, ev: Evaluation) -> str:
    """A sentence with the check's place, value, interval and limit, and then its own `text`."""
    metric = rule.resolved_metric
    subject = _subject_text(check, metric, ev)
    if not check.estimate.defined:
        return capital(f"{subject} is undefined: {check.estimate.reason}.")
    value = _value_text(check, metric)
    if check.kind == "max_drop":
        if check.baseline is None or check.drop is None:
            return capital(f"{subject} is {value}, with no baseline yet. {check.text}".rstrip())
        value += (
            f", against {figure(check.baseline.value, metric)} "
            f"{_COMPARED_WITH[rule.compared_with]}: "
            f"a {_WORSE[metric.better]} of "
            f"{gap_with_interval(check.drop, metric)}"
        )
    if check.drop and not check.limit:
        allowed = "none is allowed"
    else:
        bound = "at least" if check.kind in ("at_least", "min_ratio") else "at most"
        allowed = f"the limit is {bound} {limit_text(check.kind, check.limit, metric)}"
    return capital(f"{subject} is {value}; {allowed}. {check.text}".rstrip())


def _subject_text(check: Check, metric: Metric, ev: Evaluation) -> str:
    """Such as "recall for all rows", or "the gap in recall by site"."""
    title = in_sentence(metric.title)
    if check.kind in ("max_gap", "min_ratio") and not check.key:
        label = "" if check.label is None else f" of {ev.phrases.label(check.label)}"
        noun = "gap" if check.kind == "max_gap" else "lowest ratio"
        return f"the {noun} in {title}{label} by {columns(check.by)}"
    return f"{title} for {ev.phrases.where(check)}"


def _value_text(check: Check, metric: Metric) -> str:
    estimate = check.estimate
    if check.kind == "max_gap":
        return gap_with_interval(estimate, metric)
    if check.kind == "min_ratio":
        return str(estimate)
    value = _figure_unlike_limit(estimate.value, check.limit, metric)
    return f"{value} ({check.support}; {explained(estimate, metric)})"


def _figure_unlike_limit(value: float, limit: float, metric: Metric) -> str:
    """The value, with digits enough not to read as the limit that it differs from."""
    if value == limit or figure(value, metric) != figure(limit, metric):
        return figure(value, metric)
    return f"{100 * value:.8g}%" if metric.percent else f"{value:.8g}"
