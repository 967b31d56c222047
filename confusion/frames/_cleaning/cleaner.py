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
from confusion.frames._cleaning.invalid import refuse_dropping_wrong_answers
from confusion.frames._cleaning.spelling import Tidied
from confusion.frames._grouping.cluster_ids import hashed
from confusion.frames._grouping.label_lists import LabelLists
from confusion.frames._grouping.part import Part
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.join_columns import MATCH
from confusion.frames._sources.roles import Role, Use, roles_for

_WORDS = {"actual": "actual class", "predicted": "prediction", "baseline": "baseline prediction"}
OTHER_ROWS = "gave other rows when it was read again. Save it to a file first."
FILL_OR_DROP = 'Fill it in, or leave such rows out with --missing drop (missing="drop").'


class Unwanted(NamedTuple):
    """The rows that have one of these values, as they were read, are left out on purpose."""

    reason: str
    role: str
    values: Collection[Any]


@dataclass(frozen=True)
class Cleaner:
    """Tidies one table's records.

    A method that takes `excluded` gives the records that stay, and adds the others to it.
    """

    part: Part
    reading: EvaluationReading
    unwanted: Sequence[Unwanted]
    lists: Mapping[str, Tidied] = field(default_factory=dict)  # the label in each printed list
    maps: Mapping[str, Tidied] = field(default_factory=dict)  # by role, each value's label

    def wanted(self, records: Records, excluded: Exclusions) -> Records:
        """The records that `where` and `ignore` leave, with each list replaced by its label.

        This comes before tidying, so that nothing in the other rows bears on how these are read.
        """
        for reason, role, values in self.unwanted:
            is_unwanted = records.columns[role].where(values.__contains__)
            records = excluded.remove(records, is_unwanted, reason, self._relabelled)
            records = records.compact()
        for role, labels in self.lists.items():
            column = records.columns[role]
            values = Coded.of([labels.get(value, value) for value in column.values])
            records = records.having(**{role: Coded(values.values, values.codes[column.codes])})
        return records

    def complete(self, records: Records, excluded: Exclusions) -> Records:
        """The records with their values tidied, except those that lack a required one."""
        return self._without_missing(self._tidied(records), self._required_roles(), excluded)

    def tidy(self, records: Records, excluded: Exclusions) -> Records:
        """From records as they were read to those that count."""
        return without_zero_weights(
            self.complete(self.wanted(records, excluded), excluded), excluded
        )

    def unlabelled(self, records: Records) -> Records:
        """From records as they were read to those that would count, if only they had a truth."""
        unused = Exclusions()
        records = self._tidied(self.wanted(records, unused))
        records = records.only(records.columns["actual"].where(lambda label: label is None))
        others = [role for role in self._required_roles() if role.use is not Use.ACTUAL]
        return without_zero_weights(self._without_missing(records, others, unused), unused)

    def label_lists(self) -> LabelLists | None:
        """What the first pass saw of the lists of labels, in the rows that count."""

        def counted_only(records: Records) -> Records:
            for _, role, values in self.unwanted:
                records = records.only(~records.columns[role].where(values.__contains__))
            periods = self.maps.get("time")
            if periods:
                has_period = records.columns["time"].where(lambda day: bool(periods.get(day)))
                records = records.only(has_period)
            return records

        lists = self.part.label_lists
        return None if lists is None else lists.mapped(counted_only)

    def _tidied(self, records: Records) -> Records:
        columns = records.columns
        try:
            tidy = {
                role: columns[role].mapped(labels.__getitem__) for role, labels in self.maps.items()
            }
        except KeyError:
            raise InputError(f"{self.part.name} {OTHER_ROWS}") from None
        if "cluster" in columns:
            tidy["cluster"] = hashed(columns["cluster"], self.reading.null)
        if self.reading.invalid and "predicted" in columns:
            tidy["answer_as_written"] = columns["predicted"]
        return records.having(**tidy)

    def _required_roles(self) -> list[Role]:
        """The roles in which a row must have a value."""
        query = self.part.query
        may_lack = [*query.groups, *query.filters, *roles_for(query.names, Use.JUDGE)]
        if self.reading.invalid:
            may_lack += query.answers
        needed = [role for role in query.key_roles if role not in may_lack]
        return [*needed, *roles_for(query.names, Use.WEIGHT)]

    def _without_missing(
        self, records: Records, roles: list[Role], excluded: Exclusions
    ) -> Records:
        lacking: Counter[Role] = Counter()
        for role in roles:
            if role.use is Use.WEIGHT:
                lacks = np.isnan(records.weighting[0])
            else:
                lacks = records.columns[role].where(lambda value: value is None)
            if role.use is Use.SCORE:
                refuse_dropping_wrong_answers(records, lacks, role, self.reading)
            if not (role.use is Use.ACTUAL and self.reading.is_sampled):
                lacking[role] = records.rows[lacks].sum()
            records = excluded.remove(records, lacks, f"the {self._role_in_words(role)} is missing")
        if self.reading.missing == "error" and lacking.total():
            role = min(role for role, rows in lacking.items() if rows)
            raise self._missing_error(role, lacking[role])
        return records

    def _relabelled(self, raw: Any) -> Label | None:
        text = "" if raw is None else cleaned(str(raw))
        return renaming(self.reading.relabel, [text])[text] if text else None

    def _role_in_words(self, role: Role) -> str:
        if role.use is Use.STRATUM:
            return "stratum"
        if role.use is Use.MODEL:
            return f"prediction of {quoted(self.part.query.names[role])}"
        return _WORDS.get(role, role.replace("_", " "))

    def _missing_error(self, role: Role, rows: int) -> InputError:
        blanks = [None]
        if role in self.maps:
            blanks = [raw for raw, label in self.maps[role].items() if label is None]
        no_answer = ""
        if role in self.part.query.labels[1:] and self.reading.row_type.has_truth:
            no_answer = " If the model gave no answer, count that as an error with --invalid wrong."
        place = self.part.locate(role, blanks)
        is_of_truth = role.use is Use.ACTUAL or role in self.part.table.picked.only_in_truth
        if is_of_truth and MATCH in self.part.query.names:
            place = f"In the row of the truth that matches {place}"
        return InputError(
            f"{place}: the {self._role_in_words(role)} is missing in the "
            f"column {quoted(self.part.query.names[role])} ({plural(rows, 'row')} in "
            f"all). {FILL_OR_DROP}{no_answer}"
        )


def without_zero_weights(records: Records, excluded: Exclusions) -> Records:
    has_weight = (records.weighting[0] if records.weighting else records.rows) > 0
    return excluded.remove(records, ~has_weight, "the weight is zero")
