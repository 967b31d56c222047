"""Noticing that rows share an id, as they do when an export is appended twice."""

from dataclasses import replace

import polars as pl

from confusion._base.text import amount, plural, quoted
from confusion._result.counted import Counted, Note
from confusion.frames._counting.batch import TidyBatch

_MOST_KEPT = 1_000_000


class RepeatedIds:
    """It keeps the hash of each id. Past a million, it keeps those under a falling ceiling.

    Equal ids have equal hashes, so that is a random sample of the ids, each with all its rows.
    """

    needs_rows = True

    def __init__(self) -> None:
        self._hashes = pl.Series(dtype=pl.UInt64)
        self._halvings = 0

    def add(self, batch: TidyBatch) -> None:
        if not len(batch.records):
            return
        ids = batch.valid.rows.frame["id"]
        if ids.dtype.is_nested():
            return
        texts = ids.cast(pl.String).drop_nulls()
        self._hashes = self._sampled(self._hashes.append(texts.filter(texts != "").hash()))
        while len(self._hashes) > _MOST_KEPT and self._hashes.n_unique() > 1:
            self._halvings += 1
            self._hashes = self._sampled(self._hashes)

    def _sampled(self, hashes: pl.Series) -> pl.Series:
        return hashes.filter(hashes <= (2**64 - 1) >> self._halvings)

    def finish(self, counted: Counted) -> Counted:
        repeats = len(self._hashes) - self._hashes.n_unique()
        if not repeats:
            return counted
        rows = plural(repeats, "row")
        if self._halvings:
            rows = f"about {amount(repeats << self._halvings)} rows"
        text = (
            f"Ids repeat: in {rows}, {quoted(counted.reading.id)} is that of an earlier row. "
            "Every row is counted. If they are copies, remove them; if they are several rows of "
            "one case, add --cluster."
        )
        return replace(counted, notes=[*counted.notes, Note(text, warning=True)])
