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

    def is_like(self, demand: "Demand") -> bool:
        """Whether the two are the same but for their limits. An unknown `against` matches any."""
        if self.kind != demand.kind or self.decide != demand.decide:
            return False
        return self.against == demand.against or None in (self.against, demand.against)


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
        """A run from its `head`: an evaluation, or the few keys of a stored one read first."""
        checks: dict[_Place, dict[Demand, Verdict]] = {}
        for rule in head.rules:
            for check in rule.checks:
                checks.setdefault(_place(rule.metric, check), {})[Demand.of(check)] = check.status
        return Run(
            date=head.settings.as_of,
            verdict=head.verdict,
            counted=head.rows.counted,
            signature=signature,
            files=_files(head.sources, head.reading),
            checks=checks,
            load=load,
        )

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
        status_by_limit = {
            stored.limit: status
            for stored, status in self.checks_at(metric, where).items()
            if stored.is_like(demand)
        }
        if demand.limit in status_by_limit:
            return status_by_limit[demand.limit]
        if any_limit and status_by_limit:
            return status_by_limit[min(status_by_limit)]
        return None


def _place(metric: str | None, where: Where) -> _Place:
    key = tuple(map(without_decimals, where.key))
    return metric, where.by, key, without_decimals(where.label)


def _files(sources: Sequence[Source], reading: EvaluationReading) -> tuple[Source, ...]:
    """The sources that had rows, sorted by hash. Each sheet of a workbook gets its own hash."""
    files = (
        replace(source, sha256=f"{source.sha256} {reading.sheet}")
        for source in sources
        if source.identity
    )
    return tuple(sorted(files, key=lambda file: file.sha256))


def first_with_same_input(today: Evaluation, runs: Sequence[Run]) -> datetime.date | None:
    """The date of the first run that read the same files as today's, if any did."""
    files = _files(today.sources, today.reading)
    if not files:
        return None
    for run in earlier(today, runs):
        has_as_many_files = len(run.files) == len(files)
        if run.counted and has_as_many_files and all(map(Source.overlaps, files, run.files)):
            return run.date
    return None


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
    """The previous runs that had rows and were read as this one was, oldest first."""
    ours = signature_of(today) if today.rows.counted else None
    return [
        run
        for run in earlier(today, runs)
        if run.counted and (ours is None or run.signature == ours)
    ]
