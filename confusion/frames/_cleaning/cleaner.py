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
from confusion.frames._cleaning.clusters import hashed
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.invalid import refuse_losing_invalid
from confusion.frames._cleaning.spelling import Tidied
from confusion.frames._grouping.query import Part
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.roles import flag_of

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
            records = records.having(**{r: c.compact() for r, c in records.columns.items()})
        for role, labels in self.lists.items():
            column = records.columns[role]
            values = Coded.of([labels.get(value, value) for value in column.values])
            records = records.having(**{role: Coded(values.values, values.codes[column.codes])})
        return records

    def complete(self, records: Records, excluded: Exclusions) -> Records:
        """Tidy, and lacking nothing."""
        query, columns = self.part.query, records.columns
        try:
            tidy = {r: columns[r].mapped(own.__getitem__) for r, own in self.maps.items()}
        except KeyError:
            raise InputError(f"{self.part.name} {OTHER_ROWS}") from None
        if "cluster" in columns:
            tidy["cluster"] = hashed(columns["cluster"], self.reading.null)
        may_lack = [*query.groups, *query.filters]
        if self.reading.invalid:
            may_lack += query.labels[1:]
            tidy |= {"said": columns["predicted"]} if "predicted" in columns else {}
        records = records.having(**tidy)
        needed = [role for role in query.keys if role not in may_lack]
        if records.weighting:
            needed.append("weight")
        lacking: Counter[str] = Counter()
        for role in needed:
            lacks = (
                np.isnan(records.weighting[0])
                if role == "weight"
                else records.columns[role].where(lambda value: value is None)
            )
            if role == "score":
                refuse_losing_invalid(records, lacks, role, self.reading)
            lacking[role] = records.rows[lacks].sum()
            records = excluded.remove(records, lacks, f"the {self._words(role)} is missing")
        if self.reading.missing == "error" and lacking.total():
            raise self._missing(min(+lacking), lacking)
        return records

    def _renamed(self, raw: Any) -> Label | None:
        text = "" if raw is None else cleaned(str(raw))
        return renaming(self.reading.relabel, [text])[text] if text else None

    def _words(self, role: str) -> str:
        if flag_of(role) == "--model":
            return f"prediction of {quoted(self.part.query.names[role])}"
        return _WORDS.get(role, role.replace("_", " "))

    def _missing(self, role: str, lacking: Counter[str]) -> InputError:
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
