"""The tidy records in the forms that the kinds of count are taken from."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

import numpy as np

from confusion._counts.row_type import RowType
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.invalid import valid_only
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.roles import model_roles


def views(records: Records, reading: EvaluationReading) -> Iterator[Records]:
    """A kind is counted from the first that has all its columns."""
    if reading.row_type is RowType.DECISION and "predicted" in records.columns:
        records = records.having(decision=records.columns["predicted"])
    valid = valid_only(records, Exclusions()) if reading.invalid == "drop" else records
    yield valid
    if keeps_answers(records, reading):
        yield records.having(answer=records.columns["predicted"])
    if others := model_roles(records.columns):
        yield from _of_models(valid, ["predicted", *others])


def keeps_answers(records: Records, reading: EvaluationReading) -> bool:
    return reading.invalid in ("wrong", "drop") and "said" in records.columns


def _of_models(records: Records, roles: list[str]) -> Iterator[Records]:
    """Each model's answers; then, for each two, the rows on which the first alone is right."""
    places = [role for role in ("group", "actual", "block") if role in records.columns]
    plain = replace(records, columns={role: records.columns[role] for role in places})
    right = [records.columns[role].codes == records.columns["actual"].codes for role in roles]

    def numbered(own: Records, **numbers: int) -> Records:
        own, zeros = own.summed(list(own.columns)), np.zeros(len(own.rows), int)
        return own.having(**{k: Coded([n], zeros[: len(own.rows)]) for k, n in numbers.items()})

    yield _stacked(
        [numbered(plain.having(predicted=records.columns[r]), model=i) for i, r in enumerate(roles)]
    )
    pairs = permutations(range(len(roles)), 2)
    yield _stacked(
        [numbered(plain.only(right[i] & ~right[j]), winner=i, loser=j) for i, j in pairs]
    )


def _stacked(parts: list[Records]) -> Records:
    """Joined, though the columns that they share keep their codes."""
    shared = [r for r, c in parts[0].columns.items() if c.values is parts[1].columns[r].values]
    own = [
        replace(p, columns={r: c for r, c in p.columns.items() if r not in shared}) for p in parts
    ]
    codes = {role: np.concatenate([part.columns[role].codes for part in parts]) for role in shared}
    return Records.joined(own).having(
        **{role: Coded(parts[0].columns[role].values, codes[role]) for role in shared}
    )
