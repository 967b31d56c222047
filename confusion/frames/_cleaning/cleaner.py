"""Which of a table's rows count, and what their values stand for."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._base.naming import renaming
from confusion._base.spelling import cleaned
from confusion._base.text import plural, quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.invalid import refuse_losing_invalid
from confusion.frames._cleaning.spelling import Tidied
from confusion.frames._grouping.cluster_ids import hashed
from confusion.frames._grouping.label_lists import LabelLists
from confusion.frames._grouping.part import Part
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.roles import Role, Use, roles_for

_WORDS = {"actual": "actual class", "predicted": "prediction", "baseline": "baseline prediction"}


class Unwanted(NamedTuple):
    """The rows that have one of these values, as they were read, are left out on purpose."""

    reason: str
    role: str
    values: Collection[Any]


@dataclass(frozen=True)
class Cleaner:
    """Each step gives the records that stay, and adds the others to `excluded`."""

    part: Part
    reading: EvaluationReading
    unwanted: Sequence[Unwanted]
    lists: Mapping[str, Tidied] = field(default_factory=dict)  # the label in each printed list
    maps: Mapping[str, Tidied] = field(default_factory=dict)

    def wanted(self, records: Records, excluded: Exclusions) -> Records:
        """Before tidying, so that nothing in the other rows bears on how these are read."""
        for reason, role, values in self.unwanted:
            out = records.columns[role].where(values.__contains__)
            records = excluded.remove(records, out, reason, self._renamed)
            records = records.compact()
        for role, labels in self.lists.items():
            column = records.columns[role]
            values = Coded.of([labels.get(value, value) for value in column.values])
            records = records.having(**{role: Coded(values.values, values.codes[column.codes])})
        return records

    def complete(self, records: Records, excluded: Exclusions) -> Records:
        """Tidy, and lacking nothing."""
        return self._lacking_none(self._tidied(records), self._needed(), excluded)

    def tidy(self, records: Records, excluded: Exclusions) -> Records:
        """From records as they were read to those that count."""
        return with_weight(self.complete(self.wanted(records, excluded), excluded), excluded)

    def unlabelled(self, records: Records) -> Records:
        """From records as they were read to those that would count, if only they had a truth."""
        unused = Exclusions()
        records = self._tidied(self.wanted(records, unused))
        records = records.only(records.columns["actual"].where(lambda label: label is None))
        others = [role for role in self._needed() if role.use is not Use.ACTUAL]
        return with_weight(self._lacking_none(records, others, unused), unused)

    def label_lists(self) -> LabelLists | None:
        """What the first pass saw of the lists of labels, in the rows that count."""

        def counting(records: Records) -> Records:
            for _, role, values in self.unwanted:
                records = records.only(~records.columns[role].where(values.__contains__))
            if periods := self.maps.get("time"):
                records = records.only(
                    records.columns["time"].where(lambda v: bool(periods.get(v)))
                )
            return records

        return self.part.label_lists and self.part.label_lists.mapped(counting)

    def _tidied(self, records: Records) -> Records:
        columns = records.columns
        try:
            tidy = {r: columns[r].mapped(labels.__getitem__) for r, labels in self.maps.items()}
        except KeyError:
            raise InputError(f"{self.part.name} {OTHER_ROWS}") from None
        if "cluster" in columns:
            tidy["cluster"] = hashed(columns["cluster"], self.reading.null)
        if self.reading.invalid and "predicted" in columns:
            tidy["answer_as_written"] = columns["predicted"]
        return records.having(**tidy)

    def _needed(self) -> list[Role]:
        """The roles in which a row must have a value."""
        query = self.part.query
        may_lack = [*query.groups, *query.filters, *(query.answers if self.reading.invalid else ())]
        needed = [role for role in query.key_roles if role not in may_lack]
        return [*needed, *roles_for(query.names, Use.WEIGHT)]

    def _lacking_none(self, records: Records, roles: list[Role], excluded: Exclusions) -> Records:
        lacking: Counter[Role] = Counter()
        for role in roles:
            if role.use is Use.WEIGHT:
                lacks = np.isnan(records.weighting[0])
            else:
                lacks = records.columns[role].where(lambda value: value is None)
            if role.use is Use.SCORE:
                refuse_losing_invalid(records, lacks, role, self.reading)
            lacking[role] = records.rows[lacks].sum()
            records = excluded.remove(records, lacks, f"the {self._words(role)} is missing")
        if self.reading.missing == "error" and lacking.total():
            raise self._missing(min(+lacking), lacking)
        return records

    def _renamed(self, raw: Any) -> Label | None:
        text = "" if raw is None else cleaned(str(raw))
        return renaming(self.reading.relabel, [text])[text] if text else None

    def _words(self, role: Role) -> str:
        if role.use is Use.MODEL:
            return f"prediction of {quoted(self.part.query.names[role])}"
        return _WORDS.get(role, role.replace("_", " "))

    def _missing(self, role: Role, lacking: Counter[Role]) -> InputError:
        blanks = [raw for raw, label in self.maps.get(role, {None: None}).items() if label is None]
        no_answer = ""
        if role in self.part.query.labels[1:] and self.reading.row_type.has_truth:
            no_answer = " If the model gave no answer, count that as an error with --invalid wrong."
        return InputError(
            f"{self.part.locate(role, blanks)}: the {self._words(role)} is missing in the "
            f"column {quoted(self.part.query.names[role])} ({plural(lacking[role], 'row')} in "
            f"all). {FILL_OR_DROP}{no_answer}"
        )


OTHER_ROWS = "gave other rows when it was read again. Save it to a file first."
FILL_OR_DROP = 'Fill it in, or leave such rows out with --missing drop (missing="drop").'


def with_weight(records: Records, excluded: Exclusions) -> Records:
    weighs = (records.weighting[0] if records.weighting else records.rows) > 0
    return excluded.remove(records, ~weighs, "the weight is zero")
