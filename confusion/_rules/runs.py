"""Earlier runs, and which of them make a baseline."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import Classes
from confusion._base.text import plural, quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Source
from confusion._result.evaluation import Evaluation
from confusion._result.likeness import Signature, differences, signature_of, united_classes
from confusion._result.records import Where
from confusion._result.sample import Sample, pool
from confusion._result.verdicts import Verdict
from confusion._rules.rule import Rule


@dataclass(frozen=True)
class Run:
    """What is needed to choose among stored results. Only the chosen are loaded."""

    date: datetime.date
    verdict: Verdict | None
    counted: float
    signature: Signature
    files: Sequence[Source]
    checks: Mapping[tuple[Any, ...], Verdict]  # by `check_key`
    load: Callable[[], Evaluation]

    @staticmethod
    def of(ev: Evaluation) -> "Run":
        if ev.settings.as_of is None:
            raise InputError("Each evaluation in a history needs its date: give it as_of=.")
        return Run.headed(ev, signature_of(ev), lambda: ev)

    @staticmethod
    def headed(head: Any, signature: Signature, load: Callable[[], Evaluation]) -> "Run":
        """From an evaluation, or from the few keys of a stored one that are read first."""
        checks = {check_key(r, c): c.status for r in head.rules for c in r.checks}
        date, files = head.settings.as_of, _files(head.sources, head.reading)
        return Run(date, head.verdict, head.rows.counted, signature, files, checks, load)

    def dropped(self, metric: str) -> bool:
        return any((*key[:2], s) == (metric, "max_drop", "fail") for key, s in self.checks.items())

    @cached_property
    def evaluation(self) -> Evaluation:
        return self.load()


def _files(sources: Sequence[Source], reading: EvaluationReading) -> tuple[Source, ...]:
    """Each sheet of a workbook is a file of its own."""
    own = (replace(s, sha256=f"{s.sha256} {reading.sheet}") for s in sources if s.rows)
    return tuple(sorted(own, key=lambda each: each.sha256))


def check_key(rule: Any, check: Any) -> tuple[Any, ...]:
    """What makes a check the same one from run to run."""
    return rule.metric, check.kind, check.limit, check.by, check.key, check.label


def first_with_same_input(today: Evaluation, runs: Sequence[Run]) -> datetime.date | None:
    files = _files(today.sources, today.reading)
    alike = (run for run in earlier(today, runs) if len(run.files) == len(files) > 0)
    return next((r.date for r in alike if all(map(Source._overlaps, files, r.files))), None)


@dataclass(frozen=True)
class PreviousRuns:
    """The results that a drop is measured from. Without any, `missing` is the rule's status.

    `last_pass` remembers a place whose absence has left every run since undetermined.
    """

    results: Sequence[Evaluation]
    note: str
    missing: Verdict = "undetermined"
    last_pass: Evaluation | None = None
    # Each class of a group asks for the same pool.
    _pooled: dict[object, Sample | None] = field(default_factory=dict, init=False, compare=False)

    @property
    def known(self) -> list[Evaluation]:
        return [*self.results, *filter(None, [self.last_pass])]

    @cached_property
    def classes(self) -> Classes:
        return united_classes(self.known)

    def sample(self, where: Where) -> Sample | None:
        if (place := (where.by, where.key)) not in self._pooled:
            slices = [s for each in self.results if (s := each._slice(*place))]
            self._pooled[place] = pool(slices, self.classes) if slices else None
        return self._pooled[place]


def earlier(today: Evaluation, runs: Sequence[Run]) -> list[Run]:
    """The runs before this one that had rows, oldest first."""
    date = today.settings.as_of or datetime.date.max
    return sorted(
        (run for run in runs if run.date < date and run.counted), key=lambda run: run.date
    )


def comparable(today: Evaluation, run: Run) -> bool:
    return not _mismatch(today, run.signature)


def _mismatch(today: Evaluation, theirs: Signature) -> str:
    if not today.rows.counted:  # a day without rows may know neither its columns nor its classes
        return ""
    return differences(signature_of(today), theirs)


def previous_runs(
    rule: Rule, today: Evaluation, runs: Sequence[Run], pinned: Mapping[str, Evaluation]
) -> PreviousRuns:
    if rule.pin is not None:
        return _pinned(rule.pin, today, pinned)
    past = earlier(today, runs)
    accepted = None
    if rule.accept and rule.accept <= (today.settings.as_of or datetime.date.max):
        past = [run for run in past if run.date >= rule.accept]
        if not past:
            return PreviousRuns((), f"This run sets the level accepted from {rule.accept}.", "pass")
        accepted = past[0]  # it counts even if it failed: that failure is what was accepted
    if not past:
        return PreviousRuns(
            (), "This is the first run, so there is no baseline to drop from.", "pass"
        )
    alike = [run for run in past if comparable(today, run)]
    chosen = [run for run in alike if run.verdict != "fail" or run is accepted]
    if not chosen and rule.metric:  # another rule that always fails must not blind this one
        chosen = [run for run in alike if not run.dropped(rule._metric.name)]
    chosen = chosen[-rule.window :]
    full = len(chosen) == rule.window
    unlike = [
        r for r in past if not comparable(today, r) and not (full and r.date < chosen[0].date)
    ]
    left_out = ""
    if unlike:
        what = _mismatch(today, unlike[-1].signature)
        left_out = f" Left out: {plural(len(unlike), 'run')} with another {what}."
    if not chosen:
        cause = (
            "Every earlier run like this one failed" if alike else "No earlier run is like this one"
        )
        return PreviousRuns(
            (), f"{cause}, so there is no baseline.{left_out} To start anew, set accept to a date."
        )
    dates = " to ".join(dict.fromkeys(str(run.date) for run in (chosen[0], chosen[-1])))
    results = [run.evaluation for run in chosen]
    united_classes([today, *results])
    passed = [run for run in alike if run.verdict == "pass"]
    return PreviousRuns(
        results,
        f"The baseline pools {plural(len(chosen), 'run')} ({dates}).{left_out}",
        last_pass=passed[-1].evaluation if passed else None,
    )


def _pinned(name: str, today: Evaluation, pinned: Mapping[str, Evaluation]) -> PreviousRuns:
    if name not in pinned:
        raise InputError(f"A rule pins {quoted(name)}. Pass that result in pinned=.")
    result = pinned[name]
    if what := _mismatch(today, signature_of(result)):
        raise InputError(f"The pinned result {quoted(name)} was made with another {what}.")
    united_classes([today, result])
    return PreviousRuns([result], f"The baseline is pinned to {quoted(name)}.")
