"""Rows that are alike, with their tallies, held as arrays: there may be millions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from confusion._base.numeric import Floats, Ints, Mask
from confusion._base.sums import exact_sums


def unambiguous(value: Any) -> Any:
    """A time in a zone as text: Python takes the hour that repeats in autumn for its twin."""
    return str(value) if isinstance(value, datetime) and value.tzinfo else value


class Coded(NamedTuple):
    """A column, as its few values and which of them each record has."""

    values: Sequence[Any]
    codes: Ints

    @staticmethod
    def of(values: Sequence[Any]) -> "Coded":
        places = {value: i for i, value in enumerate(dict.fromkeys(values))}
        return Coded(list(places), np.fromiter(map(places.__getitem__, values), int, len(values)))

    def mapped(self, change: Callable[[Any], Any]) -> "Coded":
        changed = Coded.of(list(map(change, self.values)))
        return Coded(changed.values, changed.codes[self.codes])

    def where(self, holds: Callable[[Any], bool]) -> Mask:
        return np.fromiter(map(holds, self.values), bool, len(self.values))[self.codes]

    def present(self) -> list[Any]:
        return self.at(np.flatnonzero(np.bincount(self.codes)))

    def compact(self) -> "Coded":
        """Without the values that no record has."""
        used, codes = np.unique(self.codes, return_inverse=True)
        return Coded(self.at(used), codes)

    def at(self, codes: Ints) -> list[Any]:
        if len(codes) > len(self.values):
            found: list[Any] = np.fromiter(self.values, object, len(self.values))[codes].tolist()
            return found
        return list(map(self.values.__getitem__, codes.tolist()))


@dataclass(frozen=True)
class Records:
    """A missing value is None in its column, or `nan` among the weights."""

    columns: Mapping[str, Coded]  # by role
    rows: Any  # an array of Python integers, which cannot overflow
    weighting: tuple[Floats, ...] = ()  # if there are weights: their sums, and their squares'

    @staticmethod
    def joined(parts: Sequence["Records"]) -> "Records":
        def column(each: Sequence[Coded]) -> Coded:
            values = Coded.of([value for part in each for value in part.values])
            starts = accumulate((len(part.values) for part in each), initial=0)
            codes = [part.codes + start for part, start in zip(each, starts, strict=False)]
            return Coded(values.values, values.codes[np.concatenate(codes)])

        return Records(
            {role: column([part.columns[role] for part in parts]) for role in parts[0].columns},
            np.concatenate([part.rows for part in parts]),
            tuple(map(np.concatenate, zip(*(part.weighting for part in parts), strict=True))),
        )

    def only(self, kept: Mask) -> "Records":
        columns = {role: Coded(c.values, c.codes[kept]) for role, c in self.columns.items()}
        return Records(columns, self.rows[kept], tuple(layer[kept] for layer in self.weighting))

    def having(self, **columns: Coded) -> "Records":
        return replace(self, columns={**self.columns, **columns})

    def summed(self, roles: Sequence[str]) -> "Records":
        """One record for each combination of these columns, in the order of their codes."""
        columns, key, size = (
            [self.columns[role] for role in roles],
            np.zeros(len(self.rows), int),
            1,
        )
        for values, codes in columns:
            if size * len(values) >= 2**63:
                key, size = np.unique(key, return_inverse=True)[1], len(key)
            key, size = key * len(values) + codes, size * len(values)
        # The smallest type sorts soonest. Sums are exact, so the order of equals does not matter.
        order = np.argsort(
            key.astype(np.min_scalar_type(size)), kind="stable" if size < 2**16 else None
        )
        starts = np.flatnonzero(np.diff(key[order], prepend=-1))
        firsts = order[starts]
        return Records(
            {r: Coded(c.values, c.codes[firsts]) for r, c in zip(roles, columns, strict=True)},
            np.add.reduceat(self.rows[order], starts),
            tuple(exact_sums(layer[order], starts) for layer in self.weighting),
        )

    def keys(self, roles: Sequence[str]) -> list[tuple[Any, ...]]:
        columns = (self.columns[role] for role in roles)
        return list(zip(*(each.at(each.codes) for each in columns), strict=True))

    def rows_by(self, *roles: str) -> dict[tuple[Any, ...], int]:
        distinct = Records({r: self.columns[r].mapped(lambda v: v) for r in roles}, self.rows)
        distinct = distinct.summed(roles)
        return dict(zip(distinct.keys(roles), distinct.rows.tolist(), strict=True))
