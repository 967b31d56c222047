"""Rules as test suites, and their checks as test cases."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from confusion._base.text import plural, printable
from confusion._result.evaluation import Evaluation
from confusion._result.verdicts import RuleResult
from confusion._store.places import Place
from confusion.report._templates import render_template


@dataclass(frozen=True)
class Case:
    name: str
    status: str
    text: str


@dataclass(frozen=True)
class Suite:
    name: str
    cases: Sequence[Case]

    @property
    def classname(self) -> str:
        """The name without dots, since Jenkins takes what comes before a dot for a package."""
        return self.name.replace(". ", "; ").removesuffix(".").replace(".", "\N{ONE DOT LEADER}")

    def count(self, *statuses: str) -> int:
        return sum(case.status in statuses for case in self.cases)


def suites(ev: Evaluation) -> list[Suite]:
    """A suite for each rule. Names are unique, since GitLab hides a test that repeats a name."""
    names = made_unique(printable(rule.title) for rule in ev.rules)
    return [Suite(name, _cases(ev, rule)) for name, rule in zip(names, ev.rules, strict=True)]


def _cases(ev: Evaluation, rule: RuleResult) -> list[Case]:
    where = ev.phrases.where
    cases = [
        Case(f"{check.kind}: {where(check)}", rule.status_of(check), check.text)
        for check in rule.checks
    ]
    if all(case.status != rule.status for case in cases):  # as on a first run, or one without rows
        cases.append(Case("the rule", rule.status, rule.note))
    for place in rule.not_judged:
        rows = plural(place.support.rows, "row")
        cases.append(Case(where(place), "skipped", f"Only {rows} in the denominator."))
    names = made_unique(case.name for case in cases)
    return [replace(case, name=name) for case, name in zip(cases, names, strict=True)]


def made_unique(names: Iterable[str]) -> Iterator[str]:
    """The names, with (2), (3) and so on after those that repeat."""
    uses: Counter[str] = Counter()
    for name in names:
        uses[name] += 1
        yield name if uses[name] == 1 else f"{name} ({uses[name]})"


def could_not_run(message: str) -> str:
    """A JUnit file with one error. It uses our own template, as the user's may be at fault."""
    suite = Suite("The evaluation must run", [Case("the job", "error", message)])
    page = {"title": "Model evaluation", "suites": [suite]}
    return render_template("junit.xml", None, page=page)


def is_junit(path: Place) -> bool:
    with path.open("rb") as file:
        return b"<testsuite" in file.read(1000)
