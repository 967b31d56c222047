"""What counting hands to an evaluation: the counts of each group, and where they came from."""

import datetime
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from confusion._base.labels import Classes, Label, natural_key
from confusion._base.sums import summed
from confusion._counts.cells import Number
from confusion._counts.census import Census
from confusion._counts.groups import Key
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.sample import Sample
from confusion._result.whereabouts import Example, Search

_MOST_ANSWERS = 10


@dataclass(frozen=True)
class Excluded:
    """Rows that were read and not counted, and those of them whose actual class is known."""

    reason: str
    rows: int
    by_actual: tuple[tuple[Label, int], ...] = ()

    @staticmethod
    def _of(reason: str, actual: Label | None, rows: int) -> "Excluded":
        return Excluded(reason, rows, () if actual is None else ((actual, rows),))

    @staticmethod
    def _added(parts: Iterable["Excluded"]) -> list["Excluded"]:
        by_reason: dict[str, list[Excluded]] = {}
        for part in parts:
            by_reason.setdefault(part.reason, []).append(part)
        found = []
        for reason, own in by_reason.items():
            known = summed(pair for part in own for pair in part.by_actual)
            by_actual = tuple((k, int(known[k])) for k in sorted(known, key=natural_key))
            found.append(Excluded(reason, sum(part.rows for part in own), by_actual))
        return found


@dataclass(frozen=True)
class Rows:
    """Rows read = rows counted + rows excluded. A row with a `count` stands for that many."""

    read: Number
    counted: Number
    excluded: tuple[Excluded, ...] = ()


@dataclass(frozen=True)
class Source:
    """An input file. A frame has no such record."""

    name: str
    sha256: str
    rows: int
    period: datetime.date | None = None  # where only the rows of that period were taken
    days: tuple[datetime.date, ...] = ()  # of that period, those on which the input has rows

    def _overlaps(self, other: "Source") -> bool:
        whole_or_same = None in (self.period, other.period) or self.period == other.period
        return self.sha256 == other.sha256 and whole_or_same


def shared_folder(sources: Iterable[Source]) -> str:
    """How all the absolute names start. Reports leave that out, since they go to other people."""
    names = [each.name.split("/")[:-1] for each in sources if re.match(r"(\w:)?/", each.name)]
    steps = takewhile(lambda step: len(set(step)) == 1, zip(*names, strict=False))
    return "".join(f"{step[0]}/" for step in steps)


@dataclass(frozen=True)
class Note:
    """Something that was matched, skipped or assumed."""

    text: str
    warning: bool = False


@dataclass(frozen=True)
class Invalid:
    """The predictions that are no class, and the commonest, cut short. None is no answer."""

    rows: int
    commonest: tuple[tuple[str | None, int], ...] = ()

    @staticmethod
    def _of(rows: int, answers: Iterable[tuple[str | None, int]]) -> "Invalid":
        ranked = sorted(summed(answers).items(), key=lambda each: (-each[1], each[0] or ""))
        return Invalid(int(rows), tuple((text, int(n)) for text, n in ranked[:_MOST_ANSWERS]))


@dataclass(frozen=True, kw_only=True)
class Counted:
    """A sample for each combination of the `by` columns, all with these classes."""

    classes: Classes
    samples: Mapping[Key, Sample]
    reading: EvaluationReading = field(default_factory=EvaluationReading)
    census: Census | None = None
    invalid: Invalid | None = None
    periods: Mapping[Key, Sample] = field(default_factory=dict)  # by date, and then as `samples`
    searches: Sequence[Search] = ()
    examples: Sequence[Example] = ()
    excluded: Sequence[Excluded] = ()
    sources: Sequence[Source] = ()
    notes: Sequence[Note] = ()
    # For each `by` column whose type orders its values, such as pandas' `cut` makes: that order.
    group_orders: Mapping[str, tuple[Label, ...]] = field(default_factory=dict)

    def among(self, classes: Classes) -> "Counted":
        samples = {key: sample._among(classes) for key, sample in self.samples.items()}
        periods = {key: sample._among(classes) for key, sample in self.periods.items()}
        return replace(self, classes=classes, samples=samples, periods=periods)
