"""Rows that are alike, with their tallies, held as arrays: there may be millions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate
from typing import Any, NamedTuple

import polars as pl

from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._base.sums import exact_sums
from confusion.frames._sources.numbers import as_float64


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

    @staticmethod
    def of_array(values: Floats) -> "Coded":
        distinct, codes = np.unique(values, return_inverse=True)
        return Coded(distinct.tolist(), codes)

    @staticmethod
    def joined(parts: Sequence["Coded"]) -> "Coded":
        if all(part.values is parts[0].values for part in parts):
            return Coded(parts[0].values, np.concatenate([part.codes for part in parts]))
        values = Coded.of([value for part in parts for value in part.values])
        starts = accumulate((len(part.values) for part in parts), initial=0)
        codes = [part.codes + start for part, start in zip(parts, starts, strict=False)]
        return Coded(values.values, values.codes[np.concatenate(codes)])

    def mapped(self, change: Callable[[Any], Any]) -> "Coded":
        """With each value changed. Those that become equal are merged."""
        changed = Coded.of(list(map(change, self.values)))
        return Coded(changed.values, changed.codes[self.codes])

    def where(self, holds: Callable[[Any], bool]) -> Mask:
        """For each record, whether its value passes the test."""
        return np.fromiter(map(holds, self.values), bool, len(self.values))[self.codes]

    def as_floats(self) -> Floats:
        """Each record's number, with `nan` for a missing one."""
        return np.asarray(np.array(self.values, float)[self.codes])

    def present(self) -> list[Any]:
        """The values that some record has."""
        return self.at(np.flatnonzero(np.bincount(self.codes)))

    def compact(self) -> "Coded":
        """Without the values that no record has."""
        is_used = np.bincount(self.codes, minlength=len(self.values)) > 0
        if is_used.all():
            return self
        return Coded(self.at(np.flatnonzero(is_used)), (is_used.cumsum() - 1)[self.codes])

    def at(self, codes: Ints) -> list[Any]:
        """The values that these codes stand for."""
        if len(codes) > len(self.values):  # an array of the values then pays for itself
            values: list[Any] = np.fromiter(self.values, object, len(self.values))[codes].tolist()
            return values
        return list(map(self.values.__getitem__, codes.tolist()))


def coded(column: pl.Series, as_text: bool) -> Coded:
    """A Polars column, coded in the order in which its values first occur.

    Labels in files are read `as_text`, whatever the format, so that each equals its CSV twin.
    """
    numbered = column.to_frame("value").with_row_index()
    first_rows = numbered.select(pl.col("index").first().over("value")).to_series().to_numpy()
    is_first = first_rows == np.arange(len(first_rows))
    values = plain_values(column.filter(is_first), as_text)
    return Coded(values, (is_first.cumsum() - 1)[first_rows])


def plain_values(column: pl.Series, as_text: bool) -> list[Any]:
    """The column as Python values, with None for NaN."""
    column = as_float64(column)
    if column.dtype.is_float():
        column = column.fill_nan(None)
    if column.dtype.is_temporal() or column.dtype == pl.Object:
        return list(map(unambiguous, column.to_list()))
    if as_text and column.dtype != pl.Binary:
        column = column.cast(pl.String)
    return column.to_list()


@dataclass(frozen=True)
class Records:
    """Rows that each stand for some number of rows that are alike.

    A missing value is None in its column, or `nan` among the weights.
    """

    columns: Mapping[str, Coded]  # by role, or by the name of a column that was derived
    rows: Any  # an array of Python integers, which cannot overflow
    weighting: tuple[Floats, ...] = ()  # if there are weights: their sums, and their squares'

    def __len__(self) -> int:
        return len(self.rows)

    @staticmethod
    def joined(parts: Sequence["Records"]) -> "Records":
        if len(parts) == 1:
            return parts[0]
        names = parts[0].columns
        layers = zip(*(part.weighting for part in parts), strict=True)
        return Records(
            {name: Coded.joined([part.columns[name] for part in parts]) for name in names},
            np.concatenate([part.rows for part in parts]),
            tuple(map(np.concatenate, layers)),
        )

    def only(self, chosen: Mask | Ints) -> "Records":
        columns = {
            name: Coded(values, codes[chosen]) for name, (values, codes) in self.columns.items()
        }
        return Records(columns, self.rows[chosen], tuple(layer[chosen] for layer in self.weighting))

    def having(self, **columns: Coded) -> "Records":
        """With these columns added or replaced."""
        return replace(self, columns={**self.columns, **columns})

    def keeping(self, names: Iterable[str]) -> "Records":
        """With only these columns."""
        return replace(self, columns={name: self.columns[name] for name in names})

    def compact(self) -> "Records":
        return self.having(**{name: column.compact() for name, column in self.columns.items()})

    def summed(self, names: Sequence[str], *, with_remainders: bool = False) -> "Records":
        """One record for each combination of these columns, in the order of their codes.

        `with_remainders` adds records of no rows, which hold what rounding took from each sum of
        weights. Sums of such sums then do not depend on how the rows were split.
        """
        key, size = self._combined_codes(names)
        # The smallest type sorts soonest. Sums are exact, so the order of equals does not matter.
        order = np.argsort(
            key.astype(np.min_scalar_type(size)), kind="stable" if size < 2**16 else None
        )
        starts = np.flatnonzero(np.diff(key[order], prepend=-1))
        layers = [layer[order] for layer in self.weighting]
        sums = replace(
            Records(self.columns, self.rows).keeping(names).only(order[starts]),
            rows=np.add.reduceat(self.rows[order], starts),
            weighting=tuple(exact_sums(layer, starts) for layer in layers),
        )
        if not (with_remainders and layers):
            return sums
        remainders = tuple(
            exact_sums(np.insert(layer, starts, -rounded), starts + np.arange(len(starts)))
            for layer, rounded in zip(layers, sums.weighting, strict=True)
        )
        extra = Records(sums.columns, np.zeros(len(starts), object), remainders)
        return Records.joined([sums, extra.only(np.any(remainders, axis=0))])

    def combinations(self, names: Sequence[str]) -> int:
        """How many combinations of these columns' values occur."""
        key, size = self._combined_codes(names)
        return int(np.count_nonzero(np.bincount(key))) if size <= len(key) else len(np.unique(key))

    def _combined_codes(self, names: Sequence[str]) -> tuple[Ints, int]:
        """One code for each record, and a number that is above them all."""
        key = np.zeros(len(self), int)
        size = 1
        for values, codes in (self.columns[name] for name in names):
            if size * len(values) >= 2**63:  # renumber the codes, before they overflow
                _, key = np.unique(key, return_inverse=True)
                size = len(key)
            key = key * len(values) + codes
            size *= len(values)
        return key, size

    def keys(self, names: Sequence[str]) -> list[tuple[Any, ...]]:
        """Each record's values in these columns."""
        columns = (self.columns[name] for name in names)
        return list(zip(*(column.at(column.codes) for column in columns), strict=True))

    def layers(self) -> list[list[float]]:
        """The tallies as `Cells` takes them: the rows; or the weights, rows and squares."""
        if not self.weighting:
            return [self.rows.tolist()]
        weights, squares = self.weighting
        return [weights.tolist(), self.rows.tolist(), squares.tolist()]

    def rows_by(self, *names: str) -> dict[tuple[Any, ...], int]:
        """The number of rows for each combination of these columns' values."""
        # A column may list a value twice, as when NaN and null both became None.
        columns = {name: self.columns[name].mapped(lambda value: value) for name in names}
        distinct = Records(columns, self.rows).summed(names)
        return dict(zip(distinct.keys(names), distinct.rows.tolist(), strict=True))


NO_RECORDS = Records({}, np.zeros(0, object))
