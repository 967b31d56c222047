"""The previous runs that a rule may look back on."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from confusion._base.errors import InputError
from confusion._base.labels import Classes
from confusion._base.text import plural, quoted
from confusion._result.evaluation import Evaluation
from confusion._result.records import Where
from confusion._result.sample import Sample, pool
from confusion._result.signature import signature_of, united_classes
from confusion._result.verdicts import Verdict
from confusion._rules.rule import WINDOW, Rule
from confusion._rules.runs import Run, comparable, earlier, mismatch


@dataclass(frozen=True, kw_only=True)
class PreviousRuns:
    """The `runs` like today's, oldest first. All of them show how much runs vary.

    The level to compare with is the `pinned` result, or else a `window` of the runs from position
    `first` on. Where nothing can set a level, `missing` holds the status that the rule gets.
    """

    today: Evaluation
    runs: Sequence[Run] = ()
    first: int = 0
    accepted: bool = False  # whether the run at `first` sets the level even if it failed
    window: int = WINDOW
    pinned: Evaluation | None = None
    note: str = ""
    missing: Verdict | None = None
    # A cache, since each class of a group asks for the same pool.
    _pools: dict[object, Sample] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def last_pass(self) -> int | None:
        """The position of the latest run that passed, if any did.

        That run still has a place whose absence has left every run since undetermined.
        """
        positions = range(self.first, len(self.runs))
        return max((i for i in positions if self.runs[i].verdict == "pass"), default=None)

    @cached_property
    def known(self) -> list[Evaluation]:
        """The results that say which groups and classes should be there."""
        if self.pinned:
            return [self.pinned]
        runs = self.runs[self.first :]
        not_failed = [run for run in runs if run.verdict != "fail"]
        recent = list((not_failed or runs)[-self.window :])
        if self.last_pass is not None:
            recent.append(self.runs[self.last_pass])
        return [run.evaluation for run in recent]

    def classes(self, positions: Sequence[int] = ()) -> Classes:
        """All the classes of today, of the known results, and of the runs at these positions."""
        at_positions = (self.runs[i].evaluation for i in positions)
        return united_classes([self.today, *self.known, *at_positions])

    def sample(self, position: int, where: Where) -> Sample | None:
        return self.runs[position].evaluation.slice_at(where.by, where.key)

    def pooled(self, positions: Sequence[int], where: Where) -> Sample:
        """The counts at a place, added over the runs at these positions."""
        key = (where.by, where.key, *positions)
        if key not in self._pools:
            samples = filter(None, (self.sample(i, where) for i in positions))
            self._pools[key] = pool(samples, self.classes(positions))
        return self._pools[key]


def previous_runs(
    rule: Rule, today: Evaluation, runs: Sequence[Run], pinned: Mapping[str, Evaluation]
) -> PreviousRuns:
    """Choose what a rule compares with: its pinned result, or the runs since its `accept` date."""
    alike = comparable(today, runs)
    # A run with a broken input says nothing of the model. But if every run broke a rule on its
    # input, leaving them out would leave nothing to compare with.
    usable = [run for run in alike if not run.had_bad_input] or alike
    if rule.pin is not None:
        result = _pinned_result(rule.pin, today, pinned)
        note = f"The comparison is pinned to {quoted(PurePath(rule.pin).name)}."
        return PreviousRuns(today=today, runs=usable, pinned=result, note=note)

    start = datetime.date.min
    if rule.accept and rule.accept <= (today.settings.as_of or datetime.date.max):
        start = rule.accept
    past = [run for run in earlier(today, runs) if run.counted and run.date >= start]
    if not past:
        note = "This is the first run, so there are no previous runs to compare with."
        if start == rule.accept:
            note = f"This run sets the level accepted from {rule.accept}."
        return PreviousRuns(today=today, note=note, missing="pass")

    first = sum(run.date < start for run in usable)
    left_out = _unlike_note(today, past, usable[first:], rule.window)
    if first == len(usable):
        note = f"No previous run is like this one. {left_out} To start anew, set accept to a date."
        return PreviousRuns(today=today, note=note, missing="undetermined")
    return PreviousRuns(
        today=today,
        runs=usable,
        first=first,
        accepted=start == rule.accept,
        window=rule.window,
        note=left_out,
    )


def _unlike_note(today: Evaluation, past: Sequence[Run], usable: Sequence[Run], window: int) -> str:
    """Names the runs that would have been in the window, had they been read as this one was."""
    since = usable[-window].date if len(usable) >= window else datetime.date.min
    mismatches = [mismatch(today, run.signature) for run in past if run.date >= since]
    causes = [cause for cause in mismatches if cause]
    if not causes:
        return ""
    return f"Left out: {plural(len(causes), 'run')} with another {causes[-1]}."


def _pinned_result(name: str, today: Evaluation, pinned: Mapping[str, Evaluation]) -> Evaluation:
    if name not in pinned:
        raise InputError(f"A rule pins {quoted(name)}. Pass that result in pinned=.")
    if difference := mismatch(today, signature_of(pinned[name])):
        raise InputError(f"The pinned result {quoted(name)} was made with another {difference}.")
    return pinned[name]
