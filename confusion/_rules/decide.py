"""From an estimate and a limit to a check's status."""

from collections.abc import Iterable

from confusion._result.records import Where
from confusion._result.verdicts import Check, Limit, Verdict
from confusion._rules.rule import Rule
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support

GRAVEST_FIRST: tuple[Verdict, ...] = ("fail", "undetermined", "pass")
_SLACK = 1e-12  # so that 0.3 - 0.2 does not break a limit of 0.1


def worst(statuses: Iterable[Verdict]) -> Verdict:
    return min(statuses, key=GRAVEST_FIRST.index, default="pass")


def excess(kind: str, value: float, limit: float) -> float:
    """By how much a value breaks a limit. It is negative if the value keeps to it."""
    return limit - value if kind in ("at_least", "min_ratio") else value - limit


def decided(rule: Rule, kind: Limit, where: Where, estimate: Estimate, behind: Support) -> Check:
    """A check of one of a rule's limits. Its text is added later."""
    limit, decide = rule.limits[kind], rule.decision_method(kind)
    value_breaks, *ends_break = (
        excess(kind, value, limit) > _SLACK
        for value in (estimate.value, estimate.low, estimate.high)
    )
    fails = all(ends_break) if decide == "significant" else value_breaks
    status: Verdict = "pass"
    if not estimate.defined or (estimate.reason and decide != "value"):
        status = "undetermined"
    elif fails:
        status = "fail"
    elif decide == "proven" and any(ends_break):
        status = "undetermined"
    return Check(
        **vars(where),
        kind=kind,
        limit=limit,
        decide=decide,
        against=rule.compared_with if kind == "max_drop" else None,
        status=status,
        estimate=estimate,
        support=behind,
        text="",
    )
