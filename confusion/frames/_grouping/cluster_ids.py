"""The ids of clusters, as numbers. No id gets past the tidying."""

from collections.abc import Sequence

import polars as pl

from confusion._base.ids import id_text, stable_hash
from confusion.frames._grouping.records import Coded, coded

SOME_CLUSTER = "some cluster"  # stands for every id, in a pass that keeps none


def hashed(ids: Coded, null: Sequence[str]) -> Coded:
    """Each id as a number; None if it is missing."""
    missing = {"", *null}
    texts = ("" if value is None else id_text(value) for value in ids.values)
    return Coded([None if text in missing else stable_hash(text) for text in texts], ids.codes)


def lacking_ids(ids: pl.Series, as_text: bool, null: Sequence[str]) -> pl.Series:
    """Where `hashed` would give None. It is quick for the usual types of id."""
    if ids.dtype.is_integer() and not null:
        return ids.is_null()
    if ids.dtype == pl.String and not null:
        return ids.str.strip_chars().fill_null("") == ""
    missing = {"", *null}
    column = coded(ids, as_text)
    return pl.Series(column.where(lambda value: value is None or id_text(value) in missing))
