"""Rules on the input itself: enough rows, few without a label, and files that are new."""

import math
from collections.abc import Iterator

from confusion._base.text import amount, as_percent, listing, percent, plural
from confusion._metrics.arithmetic import ratio
from confusion._result.evaluation import Evaluation
from confusion._result.verdicts import Check, InputLimit
from confusion._rules.rule import Rule
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support

_LACKING = (" is missing", " is invalid")  # the reasons that are not the user's own choice


def input_demands(rule: Rule) -> str:
    demands = []
    if rule.min_rows is not None:
        demands.append(f"have at least {plural(rule.min_rows, 'row')} that can be counted")
    if rule.max_excluded is not None:
        demands.append(f"lack a label in at most {as_percent(rule.max_excluded)} of its rows")
    if rule.fresh:
        demands.append("differ from that of every earlier run")
    return f"The input must {listing(demands)}." if demands else ""


def input_checks(rule: Rule, today: Evaluation) -> Iterator[Check]:
    read, counted = today.rows.read, today.rows.counted
    if rule.min_rows is not None:
        text = f"{plural(counted, 'row')} counted; the limit is at least {amount(rule.min_rows)}."
        yield _check(
            "min_rows", rule.min_rows, counted, counted >= rule.min_rows, Support(read), text
        )
    if rule.max_excluded is not None:
        lacking = sum(each.rows for each in today.rows.excluded if each.reason.endswith(_LACKING))
        share = ratio(lacking, read)
        text = (
            f"A label is missing in {amount(lacking)} of {plural(read, 'row')} ({percent(share)}); "
            f"the limit is at most {as_percent(rule.max_excluded)}."
        )
        behind = Support(read, lacking, read)
        yield _check(
            "max_excluded",
            rule.max_excluded,
            share,
            share <= rule.max_excluded,
            behind,
            text if read else "There are no rows to judge.",
        )
    if rule.fresh:
        value, text = 1.0, "No earlier run had this input."
        if today.same_input_as:
            value, text = 0, f"The input is byte for byte that of the run of {today.same_input_as}."
        elif not today.sources:
            value, text = math.nan, "Only files can be compared with those of earlier runs."
        yield _check("fresh", 1, value, value == 1, Support(read), text)


def _check(
    kind: InputLimit, limit: float, value: float, holds: bool, behind: Support, text: str
) -> Check:
    """These are facts of the input and not estimates, so their interval is the value itself."""
    known, value = not math.isnan(value), float(value)
    return Check(
        kind=kind,
        limit=float(limit),
        decide="value",
        status="pass" if holds else "fail" if known else "undetermined",
        estimate=Estimate(value, value, value, "exact") if known else Estimate(reason=text),
        support=behind,
        text=text,
    )
