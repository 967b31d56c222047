"""The group-by of files and Polars frames: a batch at a time, so memory follows distinct rows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import polars as pl

from confusion._base.errors import InputError
from confusion._base.numeric import Floats, np
from confusion._counts.grid import EXACT, finest_grid, snap
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._grouping.cluster_ids import lacking_ids, stand_in_ids
from confusion.frames._grouping.label_lists import LabelLists, add_label_lists, list_roles
from confusion.frames._grouping.limits import MOST_CLASSES, check_limits
from confusion.frames._grouping.part import Part
from confusion.frames._grouping.query import Query
from confusion.frames._grouping.records import Coded, Records, coded
from confusion.frames._sources.numbers import Numbers
from confusion.frames._sources.roles import Role
from confusion.frames._sources.table import Table

Progress = Callable[[str, int], None]  # hears a table's name, and how many more rows were read
_DIGITS = 52  # the binary digits of a float, after its first
_BAND = 8  # weights within a factor of 2^8 share a scale
# Past so many records the ids of clusters are let go, and a second pass hashes them into blocks.
MOST_RECORDS_WITH_IDS = 200_000


class GroupBy:
    """Groups tables one after another. Their scores share a grid, which only gets coarser."""

    def __init__(
        self,
        reading: EvaluationReading,
        progress: Progress = lambda name, rows: None,
        window: tuple[float, float] | None = None,
    ) -> None:
        """Scores outside the `window` move to its ends, which leaves the grid to those inside."""
        self._reading = reading
        self._progress = progress
        self._window = window
        self._bits = EXACT
        self._keeps_ids = True
        self._earlier_records = 0

    def run(self, table: Table) -> Part:
        """Reads the table once, and gives its distinct rows with their tallies."""
        query = Query(table.picked.names, self._reading.threshold, bool(self._reading.invalid))
        partials, label_lists, rows = self._grouped_batches(table, query)
        distinct = pl.DataFrame(schema=[*query.keys, "lines", "scale", "sum", "squares"])
        if partials:
            distinct = self._compact(partials, table, query)
            table.check(lambda: distinct)
        self._earlier_records += len(distinct)
        return Part(
            table=table,
            query=query,
            records=_records(distinct, query, table.as_text),
            rows=table.rows_in_source() if table.rows_in_source else rows // table.rows_per_line,
            bits=self._bits,
            notes=[*table.picked.notes, *table.notes],
            locate=partial(_locate, table),
            orders=_enum_orders(distinct, query.groups),
            has_cluster_ids=self._keeps_ids,
            label_lists=label_lists,
        )

    def _grouped_batches(
        self, table: Table, query: Query
    ) -> tuple[list[pl.DataFrame], LabelLists | None, int]:
        """A few frames of grouped rows, what was seen of any lists of labels, and the row count."""
        reading = self._reading
        parsers = [Numbers(table, role, list(reading.null)) for role in query.numbers]
        has_lists = bool(list_roles(table.picked, reading))
        partials: list[pl.DataFrame] = []
        label_lists = None
        rows = 0
        for frame, lines in table.batches():
            if not lines:
                continue
            frame = query.keyed(frame)
            if parsers or has_lists or not self._keeps_ids:
                parsed = self._parsed(frame.collect(), table, parsers)
                if has_lists:
                    label_lists = add_label_lists(label_lists, _with_weight(parsed), table, reading)
                frame = parsed.lazy()
            partials.append(_grouped(frame, query))
            rows += len(lines)
            self._progress(table.name, len(lines))
            # Merging only once the new records outnumber the merged ones keeps the work linear.
            merged, *unmerged = partials
            if not unmerged or sum(map(len, unmerged)) > len(merged):
                partials = [self._compact(partials, table, query)]
        for parser in parsers:
            parser.finish()
        return partials, label_lists, rows

    def _parsed(self, rows: pl.DataFrame, table: Table, parsers: list[Numbers]) -> pl.DataFrame:
        """With numbers as numbers, and with each key only as fine as this pass keeps it."""
        rows = rows.with_columns(parser.parse(rows[parser.role]) for parser in parsers)
        if self._window:
            rows = rows.with_columns(pl.col("score").clip(*self._window))
        if "score" in rows:
            rows = self._on_grid(rows)
        if "baseline_score" in rows:  # this pass needs to know only where it is missing
            rows = rows.with_columns(pl.col("baseline_score").clip(0, 0))
        return rows if self._keeps_ids else self._without_ids(rows, table)

    def _on_grid(self, frame: pl.DataFrame) -> pl.DataFrame:
        """With the scores rounded to the grid, which gets coarser if they are too many for it."""
        threshold = self._reading.threshold
        earlier_bits = self._bits
        scores = snap(frame["score"].to_numpy(), earlier_bits, threshold)
        self._bits = finest_grid(scores[~np.isnan(scores)], threshold, earlier_bits)
        if self._bits < earlier_bits:
            scores = snap(scores, self._bits, threshold)
        return frame.with_columns(pl.Series("score", scores, nan_to_null=True))

    def _without_ids(self, frame: pl.DataFrame, table: Table) -> pl.DataFrame:
        """With one stand-in for the id of every cluster, and null where there is none."""
        ids = frame["cluster"]
        lacks_id = lacking_ids(ids, table.as_text, self._reading.null)
        return frame.with_columns(cluster=stand_in_ids(~lacks_id))

    def _compact(self, partials: list[pl.DataFrame], table: Table, query: Query) -> pl.DataFrame:
        """The records of several batches as one frame, in which no two are alike."""
        frame = partials[0] if len(partials) == 1 else self._merged(pl.concat(partials), query)
        is_large = self._earlier_records + len(frame) > MOST_RECORDS_WITH_IDS
        if "cluster" in frame and self._keeps_ids and is_large:
            self._keeps_ids = False
            frame = self._merged(self._without_ids(frame, table), query)
        if len(frame) > MOST_CLASSES:
            try:
                check_limits(
                    query,
                    lambda roles: frame.select(roles).n_unique(),
                    lambda role: frame[role].drop_nulls().head(1000).cast(pl.String),
                )
            except InputError as error:
                raise InputError(f"{table.name}: {error}") from None
        return frame

    def _merged(self, frame: pl.DataFrame, query: Query) -> pl.DataFrame:
        if "score" in frame:
            frame = self._on_grid(frame)
        keys = [name for name in frame.columns if name in (*query.keys, "scale")]
        return frame.group_by(keys).sum()


def _enum_orders(frame: pl.DataFrame, roles: Sequence[Role]) -> dict[Role, list[str]]:
    orders = {}
    for role in roles:
        dtype = frame[role].dtype
        if isinstance(dtype, pl.Enum):
            orders[role] = dtype.categories.to_list()
    return orders


def _with_weight(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows that will not be left out for their weight or count."""
    return rows.filter(True, *(pl.col(name) > 0 for name in ("weight", "count") if name in rows))


def _grouped(frame: pl.LazyFrame, query: Query) -> pl.DataFrame:
    """One batch's distinct keys, with their "lines", and any "rows", "sum" and "squares"."""
    keys = query.keys
    times = pl.lit(1, pl.Int128)
    sums = [pl.len().cast(pl.Int64).alias("lines")]  # Polars' own counts wrap at 2^32
    if "count" in query.names:
        times = pl.col("count")
        sums.append(times.sum().alias("rows"))
    if "weight" in query.names:
        # Float sums vary with the order that threads finish in. Whole multiples of a power of
        # two add exactly, so the same input gives the same bytes.
        weight = pl.col("weight")
        scale = ((weight.log(2) - 0.5) / _BAND).floor() * _BAND
        scaled = (weight * pl.lit(2.0).pow(-pl.col("scale"))).fill_nan(0)
        frame = frame.with_columns(scale=scale).with_columns(
            sum=(scaled * 2.0**_DIGITS).cast(pl.Int128) * times,
            squares=(scaled * scaled * 2.0 ** (_DIGITS - 2)).cast(pl.Int128) * times,
        )
        keys.append("scale")
        sums.append(pl.col("sum", "squares").sum())
    return frame.group_by(keys).agg(sums).collect(engine="in-memory" if query.numbers else "auto")


def coded_keys(frame: pl.DataFrame, query: Query, as_text: bool) -> dict[str, Coded]:
    return {name: coded(frame[name], as_text and name not in query.numbers) for name in query.keys}


def _records(distinct: pl.DataFrame, query: Query, as_text: bool) -> Records:
    def unscaled(name: str, power: int, digits: int) -> Floats:
        total, scale = pl.col(name).cast(pl.Float64), pl.col("scale").cast(pl.Float64)
        value = total * 2.0 ** (power * scale - digits)
        is_zero = scale.is_infinite()  # the logarithm of a weight of zero
        return distinct.select(pl.when(is_zero).then(0.0).otherwise(value)).to_series().to_numpy()

    weighting: tuple[Floats, ...] = ()
    if "weight" in query.names:
        weighting = unscaled("sum", 1, _DIGITS), unscaled("squares", 2, _DIGITS - 2)
    if "rows" in distinct:
        rows = np.array(distinct["rows"].to_list(), object)
    else:
        rows = distinct["lines"].to_numpy().astype(object)
    return Records(coded_keys(distinct, query, as_text), rows, weighting)


def _locate(table: Table, role: Role, values: Sequence[Any]) -> str:
    """The place of the first row that has one of these values, with None for a missing one."""
    text = pl.col(role).cast(pl.String)
    if role.is_number:  # which is looked for only where it is missing
        number = text.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
        return table.locate(number.fill_nan(None).is_null())
    matches = text.is_in([str(value) for value in values if value is not None])
    if None in values:
        matches |= text.is_null() | text.str.strip_chars().is_in(["", "NaN"])
    return table.locate(matches)
