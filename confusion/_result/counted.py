"""What counting hands to an evaluation: the counts of each group, and where they came from."""

import datetime
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from confusion._base.labels import Classes, Label, natural_key
from confusion._base.sums import Number, summed
from confusion._counts.census import Census
from confusion._counts.groups import Key
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.matching import IN_CROWD, NO_OBJECT, UNDER_THRESHOLD
from confusion._result.sample import Sample
from confusion._result.sampling import NOT_SAMPLED, Sampling
from confusion._result.slices_and_shifts import Example, Search

_BY_DESIGN = (NOT_SAMPLED, NO_OBJECT, IN_CROWD, UNDER_THRESHOLD)
_MOST_ANSWERS = 10
_FEWEST_ALIKE = 5  # an invalid answer with fewer rows is rare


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
        """One record for each reason, which adds up the parts with that reason."""
        by_reason: dict[str, list[Excluded]] = {}
        for part in parts:
            by_reason.setdefault(part.reason, []).append(part)
        return [Excluded._sum(reason, alike) for reason, alike in by_reason.items()]

    @staticmethod
    def _sum(reason: str, parts: Sequence["Excluded"]) -> "Excluded":
        by_actual = summed(pair for part in parts for pair in part.by_actual)
        by_predicted = summed(pair for part in parts for pair in part.by_predicted)
        return Excluded(
            reason,
            rows=sum(part.rows for part in parts),
            by_actual=tuple(
                (label, int(by_actual[label])) for label in sorted(by_actual, key=natural_key)
            ),
            by_predicted=tuple(
                (label, by_predicted[label]) for label in sorted(by_predicted, key=natural_key)
            ),
            selection_shift=max(part.selection_shift for part in parts),
        )


@dataclass(frozen=True)
class RowCounts:
    """Rows read = rows counted + rows excluded. A row with a `count` stands for that many."""

    read: Number
    counted: Number
    excluded: tuple[Excluded, ...] = ()

    @property
    def lost(self) -> list[Excluded]:
        """The excluded rows, but for those that are left out by design."""
        return [excluded for excluded in self.excluded if excluded.reason not in _BY_DESIGN]


@dataclass(frozen=True)
class Source:
    """An input file, or a `query` in a database, which has no hash. A frame has no such record."""

    name: str
    sha256: str
    rows: int
    period: datetime.date | None = None  # where only the rows of that period were taken
    days: tuple[datetime.date, ...] = ()  # of that period, those on which the input has rows
    query: str | None = None
    is_truth: bool = False  # whether it is the truth that was joined to the predictions

    is_sizes: bool = False  # whether it is the table of the strata's sizes

    @property
    def identity(self) -> str:
        """What it shares with any other source of the same predictions. Empty if that is unknown.

        Many days' predictions may be joined to one file of truth, and a table's rows may change.
        """
        return self.sha256 if self.rows and self.has_predictions else ""

    @property
    def has_predictions(self) -> bool:
        return not (self.is_truth or self.is_sizes)

    def overlaps(self, other: "Source") -> bool:
        whole_or_same = None in (self.period, other.period) or self.period == other.period
        return self.sha256 == other.sha256 and whole_or_same


def shared_folder(sources: Iterable[Source]) -> str:
    """The folder that holds all the sources with absolute names, ending in a slash.

    Results leave it out of the names, since they go to other people.
    """
    absolute_names = [source.name for source in sources if re.match(r"(\w:)?/", source.name)]
    folders = [name.split("/")[:-1] for name in absolute_names]
    shared = ""
    for names_at_depth in zip(*folders, strict=False):
        if len(set(names_at_depth)) > 1:
            break
        shared += f"{names_at_depth[0]}/"
    return shared


@dataclass(frozen=True)
class Note:
    """Something that was matched, skipped or assumed."""

    text: str
    warning: bool = False


@dataclass(frozen=True)
class Invalid:
    """How many predictions are no class, and the commonest such answers with their rows.

    An answer's text may be cut short, and None stands for no answer at all. No answer that is not
    listed has more rows than one that is.
    """

    rows: int
    commonest: tuple[tuple[str | None, int], ...] = ()

    @staticmethod
    def of(rows: int, answers: Iterable[tuple[str | None, int]], *, keeps_rare: bool) -> "Invalid":
        """From (text, rows) pairs. A rare answer is listed only if `keeps_rare`.

        That is because a rare answer may hold a name or an address.
        """
        rows_by_text = summed(answers)
        ranked = sorted(rows_by_text, key=lambda text: (-rows_by_text[text], text or ""))
        commonest = []
        for text in ranked[:_MOST_ANSWERS]:
            is_rare = text is not None and rows_by_text[text] < _FEWEST_ALIKE
            if is_rare and not keeps_rare:
                break
            commonest.append((text, int(rows_by_text[text])))
        return Invalid(int(rows), tuple(commonest))

    @staticmethod
    def added(parts: Sequence["Invalid"]) -> "Invalid":
        """The sum. It lists an answer only if its rows are known and no unlisted one has more."""
        # A part that does not list an answer may still have some rows of it.
        at_least = summed(answer for part in parts for answer in part.commonest)
        at_most = {text: sum(part.most_rows(text) for part in parts) for text in at_least}
        most_if_never_listed = sum(part.most_unlisted for part in parts)
        most_if_uncertain = [at_most[text] for text in at_least if at_most[text] > at_least[text]]
        most_unlisted = max([most_if_never_listed, *most_if_uncertain])
        certain = [
            (text, int(rows))
            for text, rows in at_least.items()
            if rows == at_most[text] and rows >= most_unlisted
        ]
        return Invalid.of(sum(part.rows for part in parts), certain, keeps_rare=True)

    def most_rows(self, answer: str | None) -> int:
        """The most rows that this answer can have, which is exact if it is listed."""
        return dict(self.commonest).get(answer, self.most_unlisted)

    @property
    def most_unlisted(self) -> int:
        """The most rows that an answer can have without being listed."""
        listed = [rows for _, rows in self.commonest]
        return min([self.rows - sum(listed), *listed])


@dataclass(frozen=True, kw_only=True)
class Counted:
    """A sample for each combination of the `by` columns, all with these classes."""

    classes: Classes
    samples: Mapping[Key, Sample]
    reading: EvaluationReading = field(default_factory=EvaluationReading)
    census: Census | None = None
    sampling: Sampling | None = None  # with only its `by` and its `unit`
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


def has_rows(counted: Counted) -> bool:
    return any(sample.row_count for sample in counted.samples.values())
