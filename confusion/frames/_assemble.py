"""From the grouped tables to a sample for each group, with every row accounted for."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from confusion._audit.reading import FullReading
from confusion._audit.sample import Counted, Excluded, Note, Sample
from confusion._counts.cells import Cells, Tally
from confusion._counts.errors import InputError
from confusion._counts.groups import Key, key_order
from confusion._counts.labels import Classes, Label, classes_of
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._counts.scores import Scores, operating_threshold, scores_of
from confusion._counts.text import plural, quoted
from confusion.frames._columns import LABEL_ROLES, group_role
from confusion.frames._limits import check_limits
from confusion.frames._mistakes import refuse_mistaken_columns, refuse_rows_that_are_not_data
from confusion.frames._spelling import Column, Tidied, tidy
from confusion.frames._table import Part

_WORDS = {"actual": "actual class", "predicted": "prediction", "baseline": "baseline prediction"}


class _Row(NamedTuple):
    labels: tuple[Any, ...]
    score: Any
    tally: Tally


def assemble(parts: Sequence[Part], reading: FullReading, positive: Label | None) -> Counted:
    roles, names = parts[0].roles, parts[0].names
    for part in () if reading.matrix_rows or reading.labels else parts:
        refuse_rows_that_are_not_data(part)
    tidied, notes = _tidy(parts, reading)
    groups, excluded = _sort_rows(parts, tidied, reading)

    width = sum(role in LABEL_ROLES for role in roles)
    kept = [row for rows in groups.values() for row in rows]
    values = {role: {row.labels[i] for row in kept} for i, role in enumerate(roles[:width])}
    values |= {role: {key[i] for key in groups} - {None} for i, role in enumerate(roles[width:])}
    check_limits(
        names,
        roles,
        lambda some: len(values[some[0]] if some[0] in LABEL_ROLES else groups),
        values.__getitem__,
    )
    total = sum(record.tally.rows for part in parts for record in part.records)
    if not reading.matrix_rows:
        refuse_mistaken_columns(values, names, total, declared=reading.labels is not None)
    classes = classes_of(
        (label for role in roles[:width] for label in values[role]), reading.labels
    )

    build = _Builder(roles[:width], classes, reading, positive, min(part.bits for part in parts))
    counted = {key: rows for key, rows in groups.items() if any(row.tally.weight for row in rows)}
    samples = build.samples(counted, [part.bits for part in parts])
    if not reading.matrix_rows:
        found = {role: names[role] for role in names if role not in roles[width:]}
        by = [names[group_role(i)] for i in range(len(reading.by))]
        reading = replace(reading, **found, by=by)  # type: ignore[arg-type]
    return Counted(
        classes=build.classes,
        samples={key: samples[key] for key in sorted(samples, key=key_order)},
        reading=reading,
        excluded=[Excluded(reason, int(rows)) for reason, rows in sorted(excluded.items()) if rows],
        notes=[*(note for part in parts for note in part.notes), *notes],
    )


def _tidy(parts: Sequence[Part], reading: FullReading) -> tuple[list[list[Tidied]], list[Note]]:
    """For each part and each of its roles, what each value stands for."""
    roles, names = parts[0].roles, parts[0].names
    labels = [i for i, role in enumerate(roles) if role in LABEL_ROLES]
    result: list[list[Tidied]] = [[] for _ in parts]
    notes: list[Note] = []
    for together in [labels, *([i] for i in range(len(labels), len(roles)))]:
        columns = [
            Column(part.name, names[roles[i]], _rows_by_value(part, i))
            for i in together
            for part in parts
        ]
        found, more = tidy(columns, reading, reading.labels if together is labels else None)
        notes += more
        for n, each in enumerate(found):
            result[n % len(parts)].append(each)
    return result, notes


def _rows_by_value(part: Part, index: int) -> Mapping[Any, float]:
    rows: defaultdict[Any, float] = defaultdict(int)
    for values, _, _, tally in part.records:
        rows[values[index]] += tally.rows
    return rows


def _sort_rows(
    parts: Sequence[Part], tidied: Sequence[Sequence[Tidied]], reading: FullReading
) -> tuple[dict[Key, list[_Row]], Counter[str]]:
    """Each row goes to its group or, with its reason, is left out."""
    width = sum(role in LABEL_ROLES for role in parts[0].roles)
    groups: defaultdict[Key, list[_Row]] = defaultdict(list)
    excluded: Counter[str] = Counter()
    for part, maps in zip(parts, tidied, strict=True):
        lacking: Counter[str] = Counter()
        for raw, score, number, tally in part.records:
            values = tuple(map(dict.__getitem__, maps, raw))
            labels = values[:width]
            if None in labels or number:
                lacking[part.roles[labels.index(None)] if None in labels else str(number)] += int(
                    tally.rows
                )
                continue
            if not tally.weight:  # its labels still are classes, as in a matrix with an empty row
                excluded["the weight is zero"] += int(tally.rows)
            groups[values[width:]].append(_Row(labels, score, tally))
        if reading.missing == "error" and lacking.total():
            raise _missing(part, maps, +lacking)
        excluded.update(
            {f"the {_WORDS.get(role, role)} is missing": n for role, n in lacking.items()}
        )
    return groups, excluded


def _missing(part: Part, maps: Sequence[Tidied], lacking: Counter[str]) -> InputError:
    role = min(lacking)
    blanks = [None]
    if role in part.roles:
        blanks = [raw for raw, label in maps[part.roles.index(role)].items() if label is None]
    return InputError(
        f"{part.locate(role, blanks)}: the {_WORDS.get(role, role)} is missing in the column "
        f"{quoted(part.names[role])} ({plural(lacking[role], 'row')} in all). Fill it in, or leave "
        'such rows out with --missing drop (missing="drop").'
    )


class _Builder:
    """Makes each group's matrix and, where they were asked for, its pairs and scores."""

    def __init__(
        self,
        roles: Sequence[str],
        classes: Classes,
        reading: FullReading,
        positive: Label | None,
        bits: int,
    ) -> None:
        self.roles, self.classes, self.reading = roles, classes, reading
        self.empty: Scores | None = None
        if reading.score and classes.labels:
            self.empty = scores_of(classes, Cells({}), positive, reading.threshold, bits)
            self.classes = self.empty._classes

    def samples(
        self, groups: Mapping[Key, Sequence[_Row]], grids: Sequence[int]
    ) -> dict[Key, Sample]:
        if not (self.empty and groups):
            return {key: self._sample(rows) for key, rows in groups.items()}
        scores = {key: self._scores(self.empty, rows, max(grids)) for key, rows in groups.items()}
        if "predicted" not in self.roles:
            ends = [
                score
                for each in scores.values()
                for score in (each.thresholds[0], each.thresholds[-1])
            ]
            cut = operating_threshold(self.reading.threshold, ends)
            groups = {
                key: list(self._with_predictions(self.empty, rows, cut))
                for key, rows in groups.items()
            }
        return {
            key: replace(self._sample(rows), scores=scores[key]) for key, rows in groups.items()
        }

    def _cells(self, tallies: Iterator[tuple[Any, Tally]]) -> Cells[Any]:
        return Cells.of(tallies, weighted=self.reading.weight is not None)

    def _sample(self, rows: Sequence[_Row]) -> Sample:
        cells = self._cells((labels, tally) for labels, _, tally in rows)
        if "baseline" not in self.roles:
            return Sample(matrix=Matrix(self.classes, cells))
        paired = Paired(self.classes, cells)
        return Sample(matrix=paired.predicted, paired=paired)

    def _scores(self, empty: Scores, rows: Sequence[_Row], finest: int) -> Scores:
        """Earlier files may have been counted on a finer grid than the last."""
        cells = self._cells(((score, labels[0]), tally) for labels, score, tally in rows)
        return Scores._merge([replace(empty, _cells=cells, _bits=finest)._on_grid(empty._bits)])

    @staticmethod
    def _with_predictions(empty: Scores, rows: Sequence[_Row], cut: float) -> Iterator[_Row]:
        negative, positive = empty._negative, empty.positive
        for (actual, *baseline), score, tally in rows:
            yield _Row((actual, positive if score >= cut else negative, *baseline), score, tally)
