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
from confusion._result.slices_and_shifts import Example, Search

_MOST_ANSWERS = 10
_FEWEST_ALIKE = 5


@dataclass(frozen=True)
class Excluded:
    """Rows that were read and not counted, and those of them whose actual class is known.

    Of rows that lack their truth, `by_predicted` has the number, or the weight, of each prediction.
    None is an answer that is no class. `selection_shift` is the most by which leaving those rows
    out moves the share of a prediction, overall or in a group, beyond chance.
    """

    reason: str
    rows: int
    by_actual: tuple[tuple[Label, int], ...] = ()
    by_predicted: tuple[tuple[Label | None, Number], ...] = ()
    selection_shift: float = 0.0

    @staticmethod
    def of(reason: str, actual: Label | None, rows: int) -> "Excluded":
        return Excluded(reason, rows, () if actual is None else ((actual, rows),))

    @staticmethod
    def added(parts: Iterable["Excluded"]) -> list["Excluded"]:
        by_reason: dict[str, list[Excluded]] = {}
        for part in parts:
            by_reason.setdefault(part.reason, []).append(part)
        found = []
        for reason, own in by_reason.items():
            known = summed(pair for part in own for pair in part.by_actual)
            by_actual = tuple((k, int(known[k])) for k in sorted(known, key=natural_key))
            answers = summed(pair for part in own for pair in part.by_predicted)
            by_predicted = tuple((k, answers[k]) for k in sorted(answers, key=natural_key))
            rows, shift = sum(p.rows for p in own), max(p.selection_shift for p in own)
            found.append(Excluded(reason, rows, by_actual, by_predicted, shift))
        return found


@dataclass(frozen=True)
class RowCounts:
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

    def overlaps(self, other: "Source") -> bool:
        whole_or_same = None in (self.period, other.period) or self.period == other.period
        return self.sha256 == other.sha256 and whole_or_same


def shared_folder(sources: Iterable[Source]) -> str:
    """How all the absolute names start. Results leave that out, since they go to other people."""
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
    """The predictions that are no class, and the commonest, cut short. None is no answer.

    No answer that is not listed has more rows than one that is.
    """

    rows: int
    commonest: tuple[tuple[str | None, int], ...] = ()

    @staticmethod
    def of(rows: int, answers: Iterable[tuple[str | None, int]], *, keeps_rare: bool) -> "Invalid":
        """A rare answer may hold a name or an address, so its text is kept only on request."""
        ranked = sorted(summed(answers).items(), key=lambda each: (-each[1], each[0] or ""))
        kept = takewhile(
            lambda each: keeps_rare or each[0] is None or each[1] >= _FEWEST_ALIKE,
            ranked[:_MOST_ANSWERS],
        )
        return Invalid(int(rows), tuple((text, int(n)) for text, n in kept))

    @staticmethod
    def added(parts: Sequence["Invalid"]) -> "Invalid":
        """It lists an answer only if its rows are known, and no other answer could have more."""
        least = summed(answer for part in parts for answer in part.commonest)
        most = {text: sum(part.most_rows(text) for part in parts) for text in least}
        unsure = [most[text] for text in least if most[text] > least[text]]
        bar = max([sum(part.most_unlisted for part in parts), *unsure])
        sure = ((text, int(n)) for text, n in least.items() if most[text] == n >= bar)
        return Invalid.of(sum(part.rows for part in parts), sure, keeps_rare=True)

    def most_rows(self, answer: str | None) -> int:
        return dict(self.commonest).get(answer, self.most_unlisted)

    @property
    def most_unlisted(self) -> int:
        listed = [rows for _, rows in self.commonest]
        return min([self.rows - sum(listed), *listed])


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
        samples = {key: sample.among(classes) for key, sample in self.samples.items()}
        periods = {key: sample.among(classes) for key, sample in self.periods.items()}
        return replace(self, classes=classes, samples=samples, periods=periods)
