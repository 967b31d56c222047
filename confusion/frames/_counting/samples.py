"""Collecting every kind of count, for each group and for each period."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._base.numeric import np
from confusion._counts.answers import ignored_as_missed, invalid_as_wrong
from confusion._counts.cells import Cells
from confusion._counts.groups import Key, key_order
from confusion._counts.kinds import AnyCount, Kind
from confusion._result.counted import Counted, has_rows
from confusion._result.sample import Sample
from confusion.frames._counting.batch import Predictor, TidyBatch
from confusion.frames._counting.derived_keys import KeyedForms
from confusion.frames._counting.groups import GroupNumbers
from confusion.frames._counting.kernels import KERNELS, GroupRows
from confusion.frames._counting.keyed_tally import KeyedTally
from confusion.frames._grouping.query import Query
from confusion.frames._grouping.records import Records
from confusion.frames._sources.roles import Role, Use


class _Samples:
    """Some kinds of count, for each combination of some columns.

    A kind has a kernel, or else is a group-by of its columns. Either way it is counted if the rows
    have what it needs, so no option is asked.
    """

    needs_rows = False

    def __init__(self, kinds: Sequence[Kind], predictor: Predictor, positive: Label | None) -> None:
        self._kinds = kinds
        self._predictor = predictor
        self._positive = positive
        self._reading = predictor.cleaned.reading
        self._classes = predictor.classes
        self._groups = GroupNumbers(self._split_by(predictor.cleaned.query))
        self._tallies: dict[str, KeyedTally] = {}
        self._counts: defaultdict[str, dict[int, Any]] = defaultdict(dict)  # by kind, then group

    def _split_by(self, query: Query) -> Sequence[Role]:
        return query.groups

    def add(self, batch: TidyBatch) -> None:
        if not self._takes(batch):
            return
        records = self._groups.assign(batch)
        keys = KeyedForms(records, batch.is_valid, self._predictor, self._positive)
        groups = self._rows_by_group(batch, records) if self._predictor.needs_rows else {}
        for kind in self._kinds:
            if kind.key in KERNELS:
                self._add_by_kernel(kind, groups)
                continue
            keyed = keys.of(kind)
            if keyed is not None:
                self._tally(kind).add(keyed, is_all=batch.source is None)

    def _takes(self, batch: TidyBatch) -> bool:
        """Whether there are rows, and columns to split by. An engine's rankings have no time."""
        roles = self._split_by(self._predictor.cleaned.query)
        return len(batch.records) > 0 and batch.records.columns.keys() >= set(roles)

    def _tally(self, kind: Kind) -> KeyedTally:
        if kind.key not in self._tallies:
            bits = min(self._predictor.cleaned.bits)
            self._tallies[kind.key] = KeyedTally(kind, self._groups, self._reading.threshold, bits)
        return self._tallies[kind.key]

    def _add_by_kernel(self, kind: Kind, groups: Mapping[int, GroupRows]) -> None:
        counts = self._counts[kind.key]
        for number, rows in groups.items():
            so_far = counts.get(number)
            count = KERNELS[kind.key](rows, so_far)
            if count is not None:
                counts[number] = count if so_far is None else so_far.merge([so_far, count])

    def _rows_by_group(self, batch: TidyBatch, records: Records) -> dict[int, GroupRows]:
        blocks = records.columns.get("block")
        design = batch.design(blocks.codes if blocks else None)
        numbers = records.columns["group"].codes
        sizes = np.bincount(numbers)
        present = np.flatnonzero(sizes).tolist()
        members: list[Any] = [slice(None)]
        if len(present) > 1:
            members = np.split(np.argsort(numbers, kind="stable"), sizes[present].cumsum()[:-1])
        return {
            number: GroupRows(
                self._classes,
                self._reading,
                batch.output,
                rows,
                int(sizes[number]),
                replace(design.at(rows), bits=int(self._groups.bits[number])),
            )
            for number, rows in zip(present, members, strict=True)
        }

    def samples(self) -> dict[Key, Sample]:
        """Each group's counts by its key, in natural order."""
        for kind in self._kinds:
            if kind.key in self._tallies:
                self._counts[kind.key] = dict(enumerate(self._built(kind)))
        counted = [kind.key for kind in self._kinds if self._counts[kind.key]]
        samples = {
            key: Sample({kind: self._counts[kind][number] for kind in counted})
            for number, key in enumerate(self._groups.keys)
        }
        return {key: samples[key] for key in sorted(samples, key=key_order)}

    def _built(self, kind: Kind) -> Iterator[AnyCount]:
        by_group, facts = self._tallies[kind.key].finish()
        facts["median"] = self._predictor.median
        for cells in by_group:
            cells = with_answers_settled(cells, kind, self._predictor, self._positive)
            yield kind.build(self._classes, cells, self._positive, facts)


def with_answers_settled(
    cells: Cells[Any], kind: Kind, predictor: Predictor, positive: Label | None
) -> Cells[Any]:
    """With invalid and ignored answers as the errors that they count as."""
    if "predicted" not in kind.columns:
        return cells
    reading, classes = predictor.cleaned.reading, predictor.classes
    if reading.invalid == "wrong":
        cells = invalid_as_wrong(
            cells, classes, classes.positive(positive), kind.columns.index("actual")
        )
    has_marks = reading.ignore or classes.background is not None
    return ignored_as_missed(cells) if has_marks else cells


class GroupSamples(_Samples):
    def finish(self, counted: Counted) -> Counted:
        return replace(counted, samples=self.samples())


class PeriodSamples(_Samples):
    def _split_by(self, query: Query) -> Sequence[Role]:
        return [Role(Use.TIME), *query.groups]

    def finish(self, counted: Counted) -> Counted:
        return replace(counted, periods=self.samples())


class BaselineScores(_Samples):
    """The kinds that a second model's scores add to each group's."""

    needs_rows = True

    def finish(self, counted: Counted) -> Counted:
        if not has_rows(counted):
            return counted
        if not all(sample.scores for sample in counted.samples.values()):
            raise InputError("--baseline-score is for two classes, of which one is --positive.")
        further = self.samples()
        samples = {
            key: Sample({**sample.kinds, **further[key].kinds})
            for key, sample in counted.samples.items()
        }
        return replace(counted, samples=samples)
