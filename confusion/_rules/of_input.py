"""Rules on the input itself: enough rows, few without a label, and files that are new."""

import math
from collections.abc import Iterator

from confusion._base.text import amount, as_percent, listing, percent, plural
from confusion._metrics.arithmetic import ratio
from confusion._result.evaluation import Evaluation
from confusion._result.verdicts import Check, InputLimit, Verdict
from confusion._rules.rule import Rule
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support

_LACKING = (" is missing", " is invalid")  # the reasons that are not the user's own choice


def input_demands(rule: Rule) -> str:
    """A sentence on what the rule asks of the input. It is empty if the rule asks nothing."""
    demands = []
    if rule.min_rows is not None:
        demands.append(f"have at least {plural(rule.min_rows, 'row')} that can be counted")
    if rule.max_excluded is not None:
        demands.append(f"lack a label in at most {as_percent(rule.max_excluded)} of its rows")
    if rule.fresh:
        demands.append("differ from that of every previous run")
    return f"The input must {listing(demands)}." if demands else ""


def input_checks(rule: Rule, today: Evaluation) -> Iterator[Check]:
    if rule.min_rows is not None:
        yield _check_min_rows(rule.min_rows, today)
    if rule.max_excluded is not None:
        yield _check_max_excluded(rule.max_excluded, today)
    if rule.fresh:
        yield _check_fresh(today)


def _check_min_rows(limit: int, today: Evaluation) -> Check:
    counted = today.rows.counted
    text = f"{plural(counted, 'row')} are counted. The rule requires at least {amount(limit)}."
    return _exact_check(
        "min_rows", limit, counted, counted >= limit, Support(today.rows.read), text
    )


def _check_max_excluded(limit: float, today: Evaluation) -> Check:
    read = today.rows.read
    lacking = sum(
        excluded.rows for excluded in today.rows.excluded if excluded.reason.endswith(_LACKING)
    )
    share = ratio(lacking, read)
    if read:
        text = (
            f"A label is missing in {amount(lacking)} of {plural(read, 'row')} "
            f"({percent(share)}). The rule allows at most {as_percent(limit)}."
        )
    else:
        text = "There are no rows to judge."
    support = Support(read, lacking, read)
    return _exact_check("max_excluded", limit, share, share <= limit, support, text)


def _check_fresh(today: Evaluation) -> Check:
    """Its value is 1 for a new input, 0 for a repeated one, and nan where that cannot be known."""
    if today.same_input_as:
        value = 0.0
        text = f"The input is byte for byte that of the run of {today.same_input_as}."
    elif not any(source.sha256 and source.has_predictions for source in today.sources):
        value = math.nan
        text = "Only files can be compared with those of previous runs."
    else:
        value = 1.0
        text = "No previous run had this input."
    return _exact_check("fresh", 1, value, value == 1, Support(today.rows.read), text)


def _exact_check(
    kind: InputLimit, limit: float, value: float, holds: bool, support: Support, text: str
) -> Check:
    """A check of a fact of the input. That is no estimate, so its interval is the value itself."""
    value = float(value)
    status: Verdict
    if math.isnan(value):
        status = "undetermined"
        estimate = Estimate(reason=text)
    else:
        status = "pass" if holds else "fail"
        estimate = Estimate(value, value, value, "exact")
    return Check(
        kind=kind,
        limit=float(limit),
        decide="value",
        status=status,
        estimate=estimate,
        support=support,
        text=text,
    )
