"""Rules as test suites, and their checks as test cases."""

from collections.abc import Sequence
from dataclasses import dataclass

from confusion._base.text import plural
from confusion._result.evaluation import Evaluation
from confusion._result.verdicts import RuleResult


@dataclass(frozen=True)
class Case:
    name: str
    status: str
    text: str


@dataclass(frozen=True)
class Suite:
    name: str
    cases: Sequence[Case]

    def count(self, status: str) -> int:
        return sum(case.status == status for case in self.cases)


def suite(ev: Evaluation, rule: RuleResult) -> Suite:
    where = ev._phrases.where
    cases = [
        Case(f"{check.kind}: {where(check)}", check.status, check.text) for check in rule.checks
    ]
    if all(case.status != rule.status for case in cases):  # as on a first run, or one without rows
        cases.append(Case("the rule", rule.status, rule.note))
    cases += [
        Case(where(each), "skipped", f"Only {plural(each.support.rows, 'row')} in the denominator.")
        for each in rule.not_judged
    ]
    return Suite(rule.text, cases)
