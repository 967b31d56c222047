"""From an estimate and a limit to a check's status."""

from collections.abc import Iterable

from confusion._result.records import Where
from confusion._result.verdicts import Check, Decide, Limit, Verdict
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


def decided(rule: Rule, kind: Limit, where: Where, estimate: Estimate, support: Support) -> Check:
    """A check of one of a rule's limits. Its text is added later."""
    limit = rule.limits[kind]
    decide = rule.decision_method(kind)
    return Check(
        **vars(where),
        kind=kind,
        limit=limit,
        decide=decide,
        against=rule.compared_with if kind == "max_drop" else None,
        status=_status(kind, limit, decide, estimate),
        estimate=estimate,
        support=support,
        text="",
    )


def _status(kind: Limit, limit: float, decide: Decide, estimate: Estimate) -> Verdict:
    def breaks_limit(value: float) -> bool:
        return excess(kind, value, limit) > _SLACK

    if not estimate.defined:
        return "undetermined"
    if decide != "value" and estimate.reason:  # it has a value, but no interval
        return "undetermined"
    if decide == "significant":
        return "fail" if breaks_limit(estimate.low) and breaks_limit(estimate.high) else "pass"
    if breaks_limit(estimate.value):
        return "fail"
    if decide == "proven" and (breaks_limit(estimate.low) or breaks_limit(estimate.high)):
        return "undetermined"
    return "pass"
