"""The group-by of other libraries' frames, through Narwhals. Only its records come back."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import polars as pl
from narwhals.dtypes import DType

from confusion._base.errors import InputError
from confusion._base.labels import is_missing
from confusion._base.numeric import Floats, np
from confusion._base.text import quoted
from confusion._counts.grid import EXACT
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._grouping.cluster_ids import SOME_CLUSTER
from confusion.frames._grouping.engine_frames import EngineFrame, Frame, columns_of, streamed
from confusion.frames._grouping.engine_grid import finest_grid_of, on_grid, row_count
from confusion.frames._grouping.limits import MOST_CLASSES, check_limits
from confusion.frames._grouping.part import Part
from confusion.frames._grouping.query import ALL_ROWS, Query
from confusion.frames._grouping.records import Coded, Records, unambiguous
from confusion.frames._sources.numbers import RULES, is_valid
from confusion.frames._sources.roles import Role, Use, roles_for
from confusion.frames._sources.table import Table
from confusion.frames._steps.bins import bin_names, binned_roles
from confusion.frames._steps.days import TIME_OF_DAY, day_texts

Columns = Mapping[str, list[Any]]
_RECORDS_AT_ONCE = 200_000
_INFINITE = -1  # in place of a bin


def as_text(role: str) -> str:
    """The name of a key that spells a role's value, so that a later query can name that value."""
    return f"{role}_as_text"


def is_fit(role: str) -> nw.Expr:
    """Whether a number is there, is valid and, if it is a weight, is not zero."""
    return nw.col(f"{role}_state") == "fit"


@dataclass(frozen=True)
class EngineRows:
    """A frame's rows with their keys made coarse, ready for any GROUP BY."""

    frame: Frame
    query: Query
    reading: EvaluationReading
    table: Table  # the same rows, should they be fetched
    bits: int  # the grid that its scores lie on

    @staticmethod
    def of(source: EngineFrame, table: Table, reading: EvaluationReading) -> "EngineRows":
        query = Query(source.picked.names, reading.threshold, bool(reading.invalid))
        frame = _with_states(source.frame, query, reading.null)
        if reading.reverse_score:
            frame = frame.with_columns(score=0.0 - nw.col("score"))
        bits = EXACT
        if "score" in query.names:
            bits = finest_grid_of(frame.filter(is_fit("score")), query.threshold)
            frame = frame.with_columns(score=on_grid(nw.col("score"), bits, query.threshold))
        for role, edges in binned_roles(reading).items():
            frame = frame.with_columns(_bin_of(role, edges, reading.null).alias(role))
        if reading.time:
            frame = frame.with_columns(time=_day_of(frame.collect_schema()["time"]))
        return EngineRows(frame, query, reading, table, bits)

    def grouped(self, frame: Frame, keys: Sequence[str], *aggregates: nw.Expr) -> Frame:
        """The GROUP BY of these keys and the numbers' states, with the sums for `records`."""
        numbers = self.query.numbers
        times = self.times
        sums = {"rows": times.cast(nw.Int64)} if "count" in numbers else {}
        if "weight" in numbers:
            weight = nw.col("weight")
            sums |= {"sum": weight * times, "squares": weight * times * weight}
        if sums:
            frame = frame.with_columns(**sums)
        if ALL_ROWS in keys:
            frame = frame.with_columns(nw.lit(0).alias(ALL_ROWS))
        totals = (nw.col(name).sum() for name in sums)
        every_key = [*map(str, keys), *(f"{role}_state" for role in numbers)]
        try:
            groups = frame.group_by(every_key, drop_null_keys=False)
            return groups.agg(nw.len().alias("lines"), *totals, *aggregates)
        except TypeError as error:  # pandas does not know what an object column holds until now
            raise _not_plain(error) from error

    @property
    def times(self) -> nw.Expr:
        """How many rows a row stands for."""
        return nw.col("count") if "count" in self.query.names else nw.lit(1)

    def stream(
        self, frame: Frame, keys: Sequence[str], *aggregates: nw.Expr
    ) -> Iterator[tuple[Records, Columns]]:
        """The records of a GROUP BY, some at a time, with their columns as the engine gave them."""
        for columns in streamed(self.grouped(frame, keys, *aggregates), _RECORDS_AT_ONCE):
            yield self.records(columns, keys), columns

    def records(self, columns: Columns, keys: Sequence[str]) -> Records:
        """The result of `grouped` as records. It refuses an invalid weight, count or score."""
        self._refuse_unfit(columns)
        rows = columns["rows" if "count" in self.query.names else "lines"]
        weighting: tuple[Floats, ...] = ()
        if "weight" in self.query.names:
            weighting = tuple(_numbers(columns, name, "weight") for name in ("sum", "squares"))
        coded_keys = {key: self._key(columns, key) for key in keys}
        return Records(coded_keys, np.array(list(map(int, rows)), object), weighting)

    def _key(self, columns: Columns, key: str) -> Coded:
        """A key's values, as the steps would have left them in a table."""
        values = _numbers(columns, key, key).tolist() if key == "score" else columns[key]
        try:
            column = Coded.of(list(map(unambiguous, values)))
        except TypeError as error:
            raise _not_plain(error) from error
        column = column.mapped(lambda value: None if is_missing(value) else value)
        if key == "time":
            days = Coded.of(day_texts(pl.Series(column.values, strict=False)).to_list())
            return Coded(days.values, days.codes[column.codes])
        for role, edges in binned_roles(self.reading).items():
            if role == key:
                return self._bin_names(column, role, bin_names(edges))
        return column

    def _bin_names(self, places: Coded, role: Role, names: Sequence[str]) -> Coded:
        if _INFINITE in places.values:
            name = quoted(self.query.names[role])
            raise InputError(f"The column {name} holds inf. It has to be a finite number.")
        return places.mapped(lambda place: None if place is None else names[int(place)])

    def _refuse_unfit(self, columns: Columns) -> None:
        for role in self.query.numbers:
            unfit = {"bad", "missing"} if role.use is Use.COUNT else {"bad"}
            if unfit.intersection(columns[f"{role}_state"]):
                name = quoted(self.query.names[role])
                raise InputError(
                    f"The column {name} holds a value that is no {role}. {RULES[role]}"
                )


def group_in_engine(rows: EngineRows, orders: Mapping[Role, Sequence[Any]]) -> Part:
    """The first pass. It keeps no id of a cluster: a second one hashes those."""
    frame = rows.frame
    query = rows.query
    keys = query.keys
    if "cluster" in query.names:
        has_id = ~_lacks_id(frame.collect_schema()["cluster"], rows.reading.null)
        frame = frame.with_columns(cluster=nw.when(has_id).then(nw.lit(SOME_CLUSTER)))
    if roles_for(query.names, Use.PROBABILITIES, Use.CONFIDENCE):
        frame = with_texts(frame, query)
        keys += map(as_text, deciding_roles(query))
    distinct = rows.grouped(frame, keys)
    fetched = distinct.head(MOST_CLASSES + 1).collect()
    if len(fetched) > MOST_CLASSES:
        check_limits(
            query,
            lambda roles: row_count(frame.select(roles).unique()),
            lambda role: [str(value) for value in fetched[role].head(1000)],
        )
        fetched = distinct.collect()
    columns = columns_of(fetched)
    bins = {role: bin_names(edges) for role, edges in binned_roles(rows.reading).items()}
    return Part(
        table=rows.table,
        query=query,
        records=rows.records(columns, keys),
        rows=int(sum(columns["lines"])),
        bits=rows.bits,
        notes=rows.table.picked.notes,
        locate=lambda *_: rows.table.name,
        orders={**orders, **bins},
        has_cluster_ids=False,
    )


def deciding_roles(query: Query) -> list[Role]:
    """The keys whose values can leave a row out."""
    return [*query.labels, *roles_for(query.names, Use.FILTER, Use.MATCH, Use.TIME)]


def with_texts(frame: Frame, query: Query) -> Frame:
    """With `as_text` of each deciding role. It is empty only where the value is missing."""

    def text(role: Role) -> nw.Expr:
        spelled = nw.concat_str(nw.lit("="), nw.col(role).cast(nw.String))
        return nw.when(nw.col(role).is_null()).then(nw.lit("")).otherwise(spelled)

    return frame.with_columns(text(role).alias(as_text(role)) for role in deciding_roles(query))


def _with_states(frame: Frame, query: Query, null: Sequence[str]) -> Frame:
    """Each number gets a key that says whether it is fit, so that one pass also checks it."""
    if not query.numbers:
        return frame
    frame = frame.with_columns(_state(role, null).alias(f"{role}_state") for role in query.numbers)
    return frame.with_columns(
        nw.when(is_fit(role)).then(nw.col(role)).otherwise(0.0).alias(role)
        for role in query.numbers
    )


def _state(role: Role, null: Sequence[str]) -> nw.Expr:
    """For each row, whether its number is "fit", "bad", "missing" or a weight of "zero"."""
    value: Any = nw.col(role)
    valid: Any = is_valid(role, value)
    state = nw.when(valid).then(nw.lit("fit")).otherwise(nw.lit("bad"))
    if role.use is Use.WEIGHT:
        state = nw.when(value == 0).then(nw.lit("zero")).otherwise(state)
    # As in files, a NaN weight is missing, and a NaN score is a fault unless `null` names it.
    is_missing_value = _is_missing_number(value, null, or_nan=role.use is Use.WEIGHT)
    return nw.when(is_missing_value).then(nw.lit("missing")).otherwise(state)


def _bin_of(role: Role, edges: Sequence[float], null: Sequence[str]) -> nw.Expr:
    """The place of each number's bin, or null."""
    value = nw.col(role).cast(nw.Float64)
    place = nw.sum_horizontal((value >= edge).cast(nw.Int32) for edge in edges)
    place = nw.when(value.abs() > 1e308).then(_INFINITE).otherwise(place)
    return nw.when(~_is_missing_number(value, null)).then(place)


def _is_missing_number(value: nw.Expr, null: Sequence[str], *, or_nan: bool = True) -> nw.Expr:
    """Whether a float is null, or is one of the numbers that `null` names."""
    named = pl.Series(list(null), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls()
    missing = value.is_null()
    if or_nan or named.is_nan().any():
        missing |= ~(value <= math.inf)  # NaN, which SQLite has no test for
    for number in named.drop_nans():
        missing |= value == number
    return missing


def _day_of(dtype: DType) -> nw.Expr:
    time = nw.col("time")
    if dtype == nw.Datetime:
        return time.dt.date()
    return time.str.replace_all(TIME_OF_DAY, " ") if dtype == nw.String else time


def _lacks_id(dtype: DType, null: Sequence[str]) -> nw.Expr:
    ids = nw.col("cluster")
    if dtype.is_numeric():
        return _is_missing_number(ids.cast(nw.Float64), null)
    if dtype == nw.String:
        return ids.fill_null("").str.strip_chars().is_in(["", *null])
    return ids.is_null()


def _numbers(columns: Columns, name: str, role: str) -> Floats:
    """The column `name` as floats, with `nan` where the number of the `role` is missing."""
    is_absent = np.array(columns[f"{role}_state"]) == "missing"
    # Adding zero takes the sign off -0.0.
    return np.where(is_absent, np.nan, np.array(columns[name], float) + 0.0)


def _not_plain(error: TypeError) -> InputError:
    return InputError(f"Each row needs one plain value for a label or a group ({error}).")
