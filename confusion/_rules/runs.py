"""A stored run, as far as it is known without loading it."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from confusion._base.errors import InputError
from confusion._base.numerals import without_decimals
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Source
from confusion._result.evaluation import Evaluation
from confusion._result.records import Where
from confusion._result.signature import Signature, differences, signature_of
from confusion._result.verdicts import INPUT_LIMITS, Verdict

_Place: TypeAlias = tuple[object, ...]  # a metric's name, a group and a class


class Demand(NamedTuple):
    """What a check asks of its place. Earlier releases did not store `against`."""

    kind: str
    limit: float
    decide: str
    against: str | None

    @staticmethod
    def of(check: Any) -> "Demand":
        return Demand(check.kind, check.limit, check.decide, check.against)

    def is_like(self, other: "Demand") -> bool:
        """Whether the two are the same but for their limits."""
        same_way = (self.kind, self.decide) == (other.kind, other.decide)
        return same_way and (self.against == other.against or None in (self.against, other.against))


@dataclass(frozen=True)
class Run:
    """What is needed to choose among stored results. Only the chosen are loaded."""

    date: datetime.date
    verdict: Verdict | None
    counted: float
    signature: Signature
    files: Sequence[Source]
    checks: Mapping[_Place, Mapping[Demand, Verdict]]
    load: Callable[[], Evaluation]

    @staticmethod
    def of(ev: Evaluation) -> "Run":
        if ev.settings.as_of is None:
            raise InputError("Each evaluation in a history needs its date: give it as_of=.")
        return Run.headed(ev, signature_of(ev), lambda: ev)

    @staticmethod
    def headed(head: Any, signature: Signature, load: Callable[[], Evaluation]) -> "Run":
        """From an evaluation, or from the few keys of a stored one that are read first."""
        checks: dict[_Place, dict[Demand, Verdict]] = {}
        for rule in head.rules:
            for check in rule.checks:
                checks.setdefault(_place(rule.metric, check), {})[Demand.of(check)] = check.status
        date, files = head.settings.as_of, _files(head.sources, head.reading)
        return Run(date, head.verdict, head.rows.counted, signature, files, checks, load)

    @cached_property
    def evaluation(self) -> Evaluation:
        return self.load()

    @cached_property
    def had_bad_input(self) -> bool:
        return any(
            demand.kind in INPUT_LIMITS and status == "fail"
            for checks in self.checks.values()
            for demand, status in checks.items()
        )

    def checks_at(self, metric: str | None, where: Where) -> Mapping[Demand, Verdict]:
        return self.checks.get(_place(metric, where), {})

    def status(
        self, metric: str | None, where: Where, demand: Demand, *, any_limit: bool = False
    ) -> Verdict | None:
        """How a check came out in this run, or None if it was not made.

        With `any_limit`, a check with another limit can stand in, as when a rule was edited.
        """
        checks = self.checks_at(metric, where).items()
        by_limit = {made.limit: status for made, status in checks if made.is_like(demand)}
        stand_in = by_limit[min(by_limit)] if any_limit and by_limit else None
        return by_limit.get(demand.limit, stand_in)


def _place(metric: str | None, where: Where) -> _Place:
    key = tuple(map(without_decimals, where.key))
    return metric, where.by, key, without_decimals(where.label)


def _files(sources: Sequence[Source], reading: EvaluationReading) -> tuple[Source, ...]:
    """Each sheet of a workbook is a file of its own."""
    files = (replace(s, sha256=f"{s.sha256} {reading.sheet}") for s in sources if s.rows)
    return tuple(sorted(files, key=lambda file: file.sha256))


def first_with_same_input(today: Evaluation, runs: Sequence[Run]) -> datetime.date | None:
    files = _files(today.sources, today.reading)
    alike = (
        run for run in earlier(today, runs) if run.counted and len(run.files) == len(files) > 0
    )
    return next((r.date for r in alike if all(map(Source.overlaps, files, r.files))), None)


def earlier(today: Evaluation, runs: Sequence[Run]) -> list[Run]:
    """The runs before this one, oldest first."""
    date = today.settings.as_of or datetime.date.max
    return sorted((run for run in runs if run.date < date), key=lambda run: run.date)


def mismatch(today: Evaluation, theirs: Signature) -> str:
    """In words, what another result was read with that this one was not. Empty if nothing."""
    if not today.rows.counted:  # a day without rows may know neither its columns nor its classes
        return ""
    return differences(signature_of(today), theirs)


def comparable(today: Evaluation, runs: Sequence[Run]) -> list[Run]:
    """The earlier runs that had rows and were read as this one was, oldest first."""
    ours = signature_of(today) if today.rows.counted else None
    return [
        run
        for run in earlier(today, runs)
        if run.counted and (ours is None or run.signature == ours)
    ]
