"""The ids of clusters, as numbers. No id gets past the tidying."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from confusion._base.ids import id_text, stable_hash
from confusion.frames._grouping.records import Coded, coded

SOME_CLUSTER = "some cluster"  # stands for every id, in a pass that keeps none
_MOST_REMEMBERED = 400_000


class ClusterHashes:
    """Each id as a number, or None if it is missing. Hashing is slow, so some are remembered."""

    def __init__(self, null: Sequence[str]) -> None:
        self._missing = {"", *null}
        self._known: dict[Any, int | None] = {None: None}

    def of(self, ids: Coded) -> Coded:
        known = self._known
        new = {value: self._hash(value) for value in ids.values if value not in known}
        hashes = [new[value] if value in new else known[value] for value in ids.values]
        if len(known) < _MOST_REMEMBERED:
            known.update(new)
        return Coded(hashes, ids.codes)

    def _hash(self, value: object) -> int | None:
        text = id_text(value)
        return None if text in self._missing else stable_hash(text)


def lacking_ids(ids: pl.Series, as_text: bool, null: Sequence[str]) -> pl.Series:
    """Where `ClusterHashes` would give None. It is quick for the usual types of id."""
    if ids.dtype.is_integer() and not null:
        return ids.is_null()
    if ids.dtype == pl.String and not null:
        return ids.str.strip_chars().fill_null("") == ""
    missing = {"", *null}
    column = coded(ids, as_text)
    return pl.Series(column.where(lambda value: value is None or id_text(value) in missing))
