"""Spelling the whole numbers of several results alike.

A column of 1.0 and 2.0 is stored as 1 and 2. On a day when 2.1 occurs too, it is stored as it is
written. So one class or group can have two spellings in one history.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from confusion._base.labels import Classes, Label
from confusion._base.numerals import without_decimals
from confusion._counts.groups import Key
from confusion._counts.kinds import respelled_count
from confusion._result.counted import Counted, Excluded
from confusion._result.evaluation import Evaluation
from confusion._result.records import Slice
from confusion._result.sample import Sample
from confusion._result.slices_and_shifts import Example

SampleT = TypeVar("SampleT", bound=Sample)
Changes = Mapping[Any, Any]


def changes_towards(values: Iterable[Label | None], wanted: Iterable[Label | None]) -> Changes:
    """The new spelling of each value that needs one: that in `wanted`, or else the shortest.

    Spellings that stand side by side were kept apart on purpose, and stay.

    >>> changes_towards(["1", "2.0", "2.5", "3", "3.0"], wanted=["1.0"])
    {'1': '1.0', '2.0': '2'}
    """
    ours, theirs = _by_number(values), _by_number(wanted)
    changes = {}
    for number, spellings in ours.items():
        new_spellings = theirs.get(number, [number])
        if len(spellings) == len(new_spellings) == 1 and spellings != new_spellings:
            changes[spellings[0]] = new_spellings[0]
    return changes


def _by_number(values: Iterable[Label | None]) -> dict[Label | None, list[Label | None]]:
    """The distinct texts among the values, grouped by their spelling without decimals."""
    spellings: dict[Label | None, list[Label | None]] = {}
    for value in dict.fromkeys(values):
        if isinstance(value, str):
            spellings.setdefault(without_decimals(value), []).append(value)
    return spellings


@dataclass(frozen=True)
class Respelling:
    """New spellings for some classes, and for some values of each `by` column."""

    labels: Changes = field(default_factory=dict)
    groups: Mapping[str, Changes] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.labels) or any(self.groups.values())

    def label(self, label: Any) -> Any:
        return self.labels.get(label, label)

    def classes(self, classes: Classes) -> Classes:
        return replace(classes, labels=tuple(map(self.label, classes.labels)))

    def key(self, by: Sequence[str], key: Key) -> Key:
        columns = (self.groups.get(name, {}) for name in by)
        return tuple(changes.get(value, value) for changes, value in zip(columns, key, strict=True))

    def sample(self, sample: SampleT, classes: Classes) -> SampleT:
        """`classes` are those of the whole result, already respelled."""
        if not self.labels:
            return sample
        counts = {
            kind: respelled_count(kind, count, classes, self.labels)
            for kind, count in sample.kinds.items()
        }
        return replace(sample, kinds=counts)

    def excluded(self, excluded: Excluded) -> Excluded:
        by_actual = tuple((self.label(label), rows) for label, rows in excluded.by_actual)
        by_predicted = tuple(
            (None if label is None else self.label(label), rows)
            for label, rows in excluded.by_predicted
        )
        return replace(excluded, by_actual=by_actual, by_predicted=by_predicted)

    def example(self, example: Example) -> Example:
        actual, predicted = map(self.label, (example.actual, example.predicted))
        return replace(example, actual=actual, predicted=predicted)

    def evaluation(self, ev: Evaluation) -> Evaluation:
        """`ev`, respelled in the parts that are added to, or compared with, other results."""
        if not self:
            return ev
        classes = self.classes(ev.overall.classes)

        def respelled(part: Slice) -> Slice:
            return replace(self.sample(part, classes), key=self.key(part.by, part.key))

        return replace(
            ev,
            positive=self.label(ev.positive),
            overall=self.sample(ev.overall, classes),
            groups=tuple(map(respelled, ev.groups)),
            periods=tuple(map(respelled, ev.periods)),
            rows=replace(ev.rows, excluded=tuple(map(self.excluded, ev.rows.excluded))),
            examples=tuple(map(self.example, ev.examples)),
        )

    def counted(self, counted: Counted) -> Counted:
        by = counted.reading.by
        classes = self.classes(counted.classes)
        orders = {
            name: tuple(self.groups.get(name, {}).get(value, value) for value in order)
            for name, order in counted.group_orders.items()
        }
        return replace(
            counted,
            classes=classes,
            samples={
                self.key(by, key): self.sample(sample, classes)
                for key, sample in counted.samples.items()
            },
            periods={
                (key[0], *self.key(by, key[1:])): self.sample(sample, classes)
                for key, sample in counted.periods.items()
            },
            excluded=list(map(self.excluded, counted.excluded)),
            examples=list(map(self.example, counted.examples)),
            group_orders=orders,
        )


def group_values(ev: Evaluation) -> dict[str, list[Label]]:
    """The values of each `by` column, in order."""
    return {
        name: [value for (value,) in ev.breakdowns[name,] if value is not None]
        for name in ev.reading.by
    }


def _towards(ev: Evaluation, model: Evaluation | None) -> Respelling:
    """The changes that spell `ev` as `model` does, or else without decimals."""
    wanted = group_values(model) if model else {}
    return Respelling(
        changes_towards(ev.labels, model.labels if model else ()),
        {
            name: changes_towards(values, wanted.get(name, ()))
            for name, values in group_values(ev).items()
        },
    )


def spelled_like(ev: Evaluation, model: Evaluation) -> Evaluation:
    """A result with its whole numbers spelled as in another one, or else without decimals."""
    return _towards(ev, model).evaluation(ev)


class Spellings:
    """Takes the decimals off results as they are added, and puts them back on their sum."""

    def __init__(self) -> None:
        self._labels: set[Label] = set()
        self._groups: defaultdict[str, set[Label]] = defaultdict(set)

    def shortened(self, ev: Evaluation) -> Evaluation:
        if ev.reading.spellings == "keep":
            return ev
        respelling = _towards(ev, None)
        self._labels.update(respelling.labels)
        for name, changes in respelling.groups.items():
            self._groups[name].update(changes)
        return respelling.evaluation(ev)

    def restored(self, counted: Counted) -> Counted:
        groups = {}
        for place, name in enumerate(counted.reading.by):
            values = [key[place] for key in counted.samples]
            groups[name] = _lengthening(values, self._groups[name])
        respelling = Respelling(_lengthening(counted.classes.labels, self._labels), groups)
        return respelling.counted(counted) if respelling else counted


def _lengthening(values: Iterable[Label | None], long_spellings: Iterable[Label]) -> Changes:
    """The changes that give values their `long_spellings` back. None takes decimals off."""
    changes = changes_towards(values, long_spellings)
    return {old: new for old, new in changes.items() if new != without_decimals(old)}
