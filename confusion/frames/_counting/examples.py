"""A few ids for each of the commonest confusions, so that someone can go and look."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from confusion._base.ids import id_text, stable_hash
from confusion._base.labels import Classes, Label
from confusion._base.numeric import Mask, np
from confusion._base.text import clipped
from confusion._features.classes.confusions import MOST_CONFUSIONS, confusions
from confusion._result.counted import Counted, has_rows
from confusion._result.sample import pool
from confusion._result.slices_and_shifts import MOST_IDS, Example
from confusion.frames._counting.batch import SourceRows, TidyBatch
from confusion.frames._counting.mistakes import confusions_in

_LONGEST = 200  # characters of an id that are kept


def _as_shown(value: object) -> str:
    return "" if value is None else clipped(id_text(value), _LONGEST)


def ids_of(rows: SourceRows, chosen: Mask) -> Iterator[str]:
    """The distinct ids of the chosen rows. There are none unless ids were asked for."""
    values = rows.frame["id"].filter(chosen).unique() if "id" in rows.frame else ()
    return filter(None, map(_as_shown, values))


class Examples:
    """Which confusions are commonest is known only at the end, so it keeps some ids of each."""

    needs_rows = True

    def __init__(self, classes: Classes, positive: Label | None) -> None:
        self._classes = classes
        self._positive = positive
        self._has_confidence = False
        schema = {
            "actual": pl.Int64,
            "predicted": pl.Int64,
            "id": pl.String,
            "hash": pl.Int64,
            "confidence": pl.Float64,
        }
        self._ids = pl.DataFrame(schema=schema)

    def add(self, batch: TidyBatch) -> None:
        if not len(batch.records):
            return
        rows, actual, predicted = confusions_in(batch, self._classes, self._positive)
        texts = list(map(_as_shown, batch.valid.rows.frame["id"].gather(rows).to_list()))
        confidence = batch.output.confidence
        self._has_confidence = confidence is not None
        of_rows = (
            np.zeros(len(rows)) if confidence is None else confidence[rows].astype(float).round(6)
        )
        columns = [actual, predicted, texts, list(map(stable_hash, texts)), of_rows]
        new = pl.DataFrame(columns, self._ids.schema, orient="col").filter(pl.col("id") != "")
        # A confident error is the likeliest to be a wrong label. Of equals, those with the smallest
        # hashes are the same however the rows were split.
        ranked = pl.concat([self._ids, new]).sort(-pl.col("confidence"), "hash")
        ranked = ranked.unique(["actual", "predicted", "id"], keep="first", maintain_order=True)
        self._ids = ranked.filter(pl.int_range(pl.len()).over("actual", "predicted") < MOST_IDS)

    def finish(self, counted: Counted) -> Counted:
        if not has_rows(counted):
            return counted
        mistakes = pool(counted.samples.values(), counted.classes).labelled.mistakes
        place = counted.classes.position
        examples = []
        for (actual, predicted), _ in confusions(mistakes, MOST_CONFUSIONS):
            kept = self._ids.filter(actual=place[actual], predicted=place[predicted])
            confidence = tuple(kept["confidence"]) if self._has_confidence else ()
            examples.append(Example(actual, predicted, tuple(kept["id"]), confidence))
        return replace(counted, examples=examples)
