"""Rules and checks as sentences."""

from collections.abc import Sequence
from dataclasses import replace

from confusion._base.text import decimal, exact, listing
from confusion._counts.groups import key_text
from confusion._metrics.composite import in_sentence
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import Gap
from confusion._result.phrases import capital, columns, figure, quote
from confusion._result.records import Definition
from confusion._result.verdicts import Check, Limit
from confusion._rules.decide import excess
from confusion._rules.rule import Rule
from confusion._stats.estimate import Estimate

_RATIO = Definition("Ratio", "", "", better=None, percent=False)
_COMPARED_WITH = {
    "history": "in previous runs",
    "pin": "in the pinned result",
    "baseline": "for the baseline model",
}
_DECISION_CLAUSES = {
    "value": "",
    "significant": ", allowing for chance",
    "proven": ", even at the far end of its interval",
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
    return "the baseline model" if rule.against == "baseline" else "previous runs"


def of_extremes(lowest_first: Sequence[Gap], rule: Rule) -> str:
    """A sentence on the lowest and the highest group. It is empty with fewer than two groups."""
    if len(lowest_first) < 2:
        return ""

    def described(gap: Gap) -> str:
        value = figure(gap.estimate.value, rule.resolved_metric)
        return f"{value} for {quote(key_text(gap.key))} ({gap.support})"

    return f"The rate runs from {described(lowest_first[0])} to {described(lowest_first[-1])}."


def of_check(check: Check, rule: Rule, ev: Evaluation) -> str:
    """A sentence with the check's place, value, interval and limit, and then its own `text`."""
    metric = rule.resolved_metric
    subject = _subject_text(check, metric, ev)
    if not check.estimate.defined:
        return capital(f"{subject} is undefined: {check.estimate.reason}.")
    sentences = [f"{capital(subject)} is {_value_text(check, metric, ev)}"]
    if check.kind == "max_drop":
        if check.baseline is None or check.drop is None:
            return f"{sentences[0]}, with nothing to compare it with yet. {check.text}".rstrip()
        compared_with = _COMPARED_WITH[rule.compared_with]
        sentences[0] += f", against {figure(check.baseline.value, metric)} {compared_with}"
        sentences.append(f"That is {_change_text(check.drop, metric, ev)}")
    sentences.append(_allowance(check, metric))
    return f"{'. '.join(sentences)}. {check.text}".rstrip()


def _change_text(drop: Estimate, metric: Metric, ev: Evaluation) -> str:
    """`drop` is how much worse the metric is, and so is negative for an improvement."""
    if metric.better is None:
        return f"a change of {ev.phrases.difference(drop, metric, corrected=True)}"
    noun = _worsening(metric)
    if drop.value < 0:
        noun = "improvement"
        drop = replace(drop, value=-drop.value, low=-drop.high, high=-drop.low)
    article = "an" if noun == "improvement" else "a"
    return f"{article} {noun} of {ev.phrases.difference(drop, metric, corrected=True)}"


def _worsening(metric: Metric) -> str:
    return {"higher": "drop", "lower": "rise", None: "change"}[metric.better]


def _allowance(check: Check, metric: Metric) -> str:
    limit = limit_text(check.kind, check.limit, metric)
    if check.kind != "max_drop":
        demand = (
            "requires at least" if check.kind in ("at_least", "min_ratio") else "allows at most"
        )
        is_past = excess(check.kind, check.estimate.value, check.limit) > 0
        is_excused = is_past and check.status == "pass" and check.decide == "significant"
        excuse = ". The figure is past that, but chance could explain it" if is_excused else ""
        return f"The rule {demand} {limit}{excuse}"
    if check.limit:
        return f"The rule allows a {_worsening(metric)} of {limit}"
    beyond_chance = " beyond chance" if check.decide == "significant" else ""
    return f"The rule allows no {_worsening(metric)}{beyond_chance}"


def _subject_text(check: Check, metric: Metric, ev: Evaluation) -> str:
    """Such as "recall for all rows", or "the gap in recall by site"."""
    title = in_sentence(metric.title)
    if check.kind in ("max_gap", "min_ratio") and not check.key:
        label = "" if check.label is None else f" of {ev.phrases.label(check.label)}"
        noun = "widest gap" if check.kind == "max_gap" else "lowest ratio"
        return f"the {noun} in {title}{label} between any two groups by {columns(check.by)}"
    return f"{title} for {ev.phrases.where(check)}"


def _value_text(check: Check, metric: Metric, ev: Evaluation) -> str:
    estimate = check.estimate
    if check.kind == "max_gap":
        return ev.phrases.difference(estimate, metric, corrected=True)
    if check.kind == "min_ratio":
        return (
            f"{decimal(estimate.value)} ({ev.phrases.interval(estimate, _RATIO, corrected=True)})"
        )
    # A limit that is decided by a test has the interval of that test.
    is_corrected = check.kind != "max_drop" and check.decide != "value"
    value = _figure_unlike_limit(estimate.value, check.limit, metric)
    interval = ev.phrases.interval(estimate, metric, corrected=is_corrected)
    return f"{value} ({check.support}; {interval})"


def _figure_unlike_limit(value: float, limit: float, metric: Metric) -> str:
    """The value, with digits enough not to read as the limit that it differs from."""
    if value == limit or figure(value, metric) != figure(limit, metric):
        return figure(value, metric)
    return f"{100 * value:.8g}%" if metric.percent else f"{value:.8g}"
