"""The ids of clusters, as numbers. No id gets past the tidying."""

from collections.abc import Iterable, Sequence

import polars as pl

from confusion._base.ids import id_text, stable_hash
from confusion.frames._grouping.records import Coded, coded, plain_values

SOME_CLUSTER = "some cluster"  # stands for every id, in a pass that keeps none
_MOST_REMEMBERED = 2_000_000


def stand_in_ids(has_id: pl.Series) -> pl.Expr:
    """`SOME_CLUSTER` for each row that has an id, and null for the others."""
    return pl.when(has_id).then(pl.lit(SOME_CLUSTER))


def hashed(ids: Coded, null: Sequence[str]) -> Coded:
    """Each id as a number; None if it is missing."""
    return Coded(_hashes(ids.values, null), ids.codes)


def _hashes(ids: Iterable[object], null: Sequence[str]) -> list[int | None]:
    missing = {"", *null}
    texts = ("" if value is None else id_text(value) for value in ids)
    return [None if text in missing else stable_hash(text) for text in texts]


class ColumnHashes:
    """`hashed` for one table's rows, batch after batch. Hashing is slow, so it remembers some."""

    def __init__(self, as_text: bool, null: Sequence[str]) -> None:
        self._as_text = as_text
        self._null = null
        self._known: pl.DataFrame | None = None

    def of(self, ids: pl.Series) -> pl.Series:
        """The hash of each id, or null where it is missing."""
        rows = ids.to_frame("id")
        new = rows.unique()
        if self._known is not None and self._known["id"].dtype != ids.dtype:
            self._known = None  # an engine's batches may each have their own type
        if self._known is not None:
            new = new.join(self._known, "id", "anti")
        hashes = _hashes(plain_values(new["id"], self._as_text), self._null)
        known = new.with_columns(hash=pl.Series(hashes, dtype=pl.Int64))
        if self._known is not None:
            known = pl.concat([self._known, known])
        self._known = known.head(_MOST_REMEMBERED)
        return rows.join(known, "id", "left", maintain_order="left")["hash"]


def lacking_ids(ids: pl.Series, as_text: bool, null: Sequence[str]) -> pl.Series:
    """Where `hashed` would give None. It is quick for the usual types of id."""
    if ids.dtype.is_integer() and not null:
        return ids.is_null()
    if ids.dtype == pl.String and not null:
        return ids.str.strip_chars().fill_null("") == ""
    missing = {"", *null}
    column = coded(ids, as_text)
    return pl.Series(column.where(lambda value: value is None or id_text(value) in missing))
