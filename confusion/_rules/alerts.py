"""Whether a broken rule fails the run or only warns, and since when it has been broken."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from confusion._base.errors import InputError
from confusion._base.text import plural, quoted
from confusion._result.evaluation import Evaluation
from confusion._result.verdicts import INPUT_LIMITS, Check, RuleResult, RuleStatus, Verdict
from confusion._rules.rule import Rule
from confusion._rules.runs import Demand, Run, comparable, earlier


def refuse_repeated_names(rules: Sequence[Rule]) -> None:
    for name, times in Counter(rule.name for rule in rules if rule.name).items():
        if times > 1:
            raise InputError(f"{times} rules are named {quoted(name)}. Give each its own name.")


def as_alert(rule: Rule, result: RuleResult, today: Evaluation, runs: Sequence[Run]) -> RuleResult:
    """The result with its name, its failures dated, and the status that its rule asks for."""
    latest_first = list(reversed(earlier(today, runs)))
    comparable_dates = {run.date for run in comparable(today, runs)}

    def past_statuses(check: Check) -> list[Verdict | None]:
        # A run without rows is comparable with none, and yet it breaks a rule on the input.
        return [
            run.status(result.metric, check, Demand.of(check))
            if run.date in comparable_dates or check.kind in INPUT_LIMITS
            else None
            for run in latest_first
        ]

    checks = []
    longest_streak = 0
    for check in result.checks:
        if check.status != "fail":
            checks.append(check)
            continue
        statuses = past_statuses(check)
        longest_streak = max(longest_streak, 1 + _since_last_pass(statuses).count("fail"))
        first_failure, sentence = _first_failure(latest_first, statuses)
        since = first_failure or today.settings.as_of
        checks.append(replace(check, since=since, text=f"{check.text} {sentence}".rstrip()))

    status, remark = _status(rule, result, longest_streak)
    return replace(
        result,
        name=rule.name,
        severity=rule.severity,
        status=status,
        checks=tuple(checks),
        note=" ".join(filter(None, [remark, result.note])),
    )


def _status(rule: Rule, result: RuleResult, streak: int) -> tuple[RuleStatus, str]:
    """The rule's status, and why. `streak` is the most runs in a row that a check has failed in."""
    if result.status == "pass":
        return "pass", ""
    if result.status == "fail" and streak < rule.consecutive:
        remark = (
            f"The limit has been broken in {plural(streak, 'run')}, and the rule {rule.severity}s "
            f"after {rule.consecutive} in a row."
        )
        is_open = any(check.status == "undetermined" for check in result.checks)
        if rule.severity == "warn":
            return "warn" if is_open else "pass", remark
        return "undetermined" if is_open else "warn", remark
    if rule.severity == "warn":
        return "warn", "This rule only warns, so it does not fail the run."
    return result.status, ""


def _since_last_pass(statuses: Sequence[Verdict | None]) -> list[Verdict | None]:
    return list(takewhile(lambda status: status != "pass", statuses))


def _first_failure(
    latest_first: Sequence[Run], statuses: Sequence[Verdict | None]
) -> tuple[datetime.date | None, str]:
    """The date on which a check first failed since its last pass, and a sentence that says so.

    `statuses` has the check's status in each of the previous runs. The date is None if today's
    failure is the first.
    """
    if not statuses:
        return None, ""
    since_last_pass = _since_last_pass(statuses)
    if not since_last_pass:
        return None, "The check fails for the first time in this run."
    if "fail" not in since_last_pass:
        return None, "The check could not be made in the previous run."

    oldest = max(i for i, status in enumerate(since_last_pass) if status == "fail")
    date = latest_first[oldest].date
    unjudged_runs = sum(status != "fail" for status in since_last_pass[:oldest])
    if not unjudged_runs:
        return date, f"The check has failed since {date}."
    return date, (
        f"It also failed on {date}, and has not passed since, but it was not judged "
        f"in {plural(unjudged_runs, 'run')} between."
    )
