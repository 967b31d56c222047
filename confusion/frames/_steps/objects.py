"""A sentence or an image a row, turned into a row for each object: a matched pair, or one alone."""

import ast
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import polars as pl

from confusion._arrays.boxes import Boxes, boxes_of_records, match_boxes
from confusion._arrays.matching import (
    CODE_OF,
    NOTHING,
    OUTCOMES_OF_MATCHES,
    Codes,
    Matched,
    Namer,
    marked,
    refuse_as_class,
)
from confusion._arrays.spans import as_documents, match_spans
from confusion._arrays.tags import Tagging
from confusion._base.errors import InputError
from confusion._base.labels import Label, as_label
from confusion._base.numeric import Ints, np
from confusion._base.text import clipped, quoted
from confusion._counts.matches import NO_DETECTION, NO_SIZE, SIZES, MatchOutcome, detection_key
from confusion._counts.scores import DEFAULT_THRESHOLD
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._sources.coco import COCO_BOX
from confusion.frames._sources.roles import MADE_KEYS, Role, Use
from confusion.frames._sources.table import DOCUMENTS_AT_ONCE, Batch, Table, counting_rows

_TRUE, _FOUND = Role(Use.ACTUAL_LABELS, 0), Role(Use.PREDICTED_LABELS, 0)
_CLUSTER = Role(Use.CLUSTER)
_NO_LIST = (
    "each row needs a list here. With one token a row, name the column of sentences with "
    "--sequence."
)
_FEWEST_TO_TELL = 2  # rows of one tag each, before they are taken for tokens
_SCORE_STEPS = 1000  # in one. The best threshold is sought among these


def with_matched_objects(table: Table, reading: EvaluationReading, _: Label | None) -> Table:
    if not reading.matches_objects:
        return table
    table = counting_rows(table)
    names = table.picked.names
    kept = [role for role in names if role not in (_TRUE, _FOUND, Role(Use.SEQUENCE))]

    def batches() -> Iterator[Batch]:
        for lazy, lines in table.batches():
            frame = lazy.collect()
            for start in range(0, len(frame), DOCUMENTS_AT_ONCE):
                numbers = np.asarray(lines[start : start + DOCUMENTS_AT_ONCE])
                yield _as_objects(
                    frame.slice(start, DOCUMENTS_AT_ONCE), numbers, kept, table, reading
                )

    made = {Role(use): use.option for use in (Use.CLUSTER, *MADE_KEYS)}
    roles = {
        Role(Use.ACTUAL): names[_TRUE],
        Role(Use.PREDICTED): names[_FOUND],
        **made,
        **{role: names[role] for role in kept},
    }
    picked = replace(table.picked, names=roles, columns=(), holds_objects=False)
    return replace(table, picked=picked, batches=batches, check=lambda _: None)


def _as_objects(
    frame: pl.DataFrame, lines: Ints, kept: Sequence[Role], table: Table, reading: EvaluationReading
) -> Batch:
    def name(document: int) -> str:
        line = int(lines[document])
        return (
            f"{table.name}, {table.unit} "
            f"{table.document_ids[line - 1] if table.document_ids else f'{line:,}'}"
        )

    # A document that lacks one side becomes one row that lacks that label, as --missing expects.
    lacks_truth, lacks_prediction = (
        _is_missing(frame[role]).to_numpy() for role in (_TRUE, _FOUND)
    )
    whole = np.flatnonzero(~(lacks_truth | lacks_prediction))
    labels = Codes()
    matched = _matched(frame[whole], labels, lambda document: name(int(whole[document])), reading)
    matched = matched._replace(document=whole[matched.document])
    without_rows = np.flatnonzero(~marked(matched.document, len(frame)))
    matched = Matched.joined(
        [matched, Matched.of(without_rows, NOTHING, NOTHING, CODE_OF[MatchOutcome.NO_OBJECT])]
    )

    background = str(reading.background_label)
    texts = [str(as_label(label, "an object's label")) for label in labels]
    refuse_as_class(background, texts)
    by_code = pl.Series([*texts, background])  # so that `NOTHING` gives the last
    documents = matched.document
    columns = {
        "actual": by_code.gather(matched.actual).set(pl.Series(lacks_truth[documents]), None),
        "predicted": by_code.gather(matched.predicted).set(
            pl.Series(lacks_prediction[documents]), None
        ),
        "outcome_of_match": pl.Series(list(map(str, OUTCOMES_OF_MATCHES))).gather(matched.outcome),
        "object_size": pl.Series([*SIZES, NO_SIZE]).gather(matched.size),
        "detection": _detections(matched),
        _CLUSTER: pl.Series(_document_ids(lines, table)).gather(documents),
    }
    rows = pl.DataFrame(columns | {role: frame[role].gather(documents) for role in kept})
    return Batch(rows.lazy(), lines[documents].tolist())


def _is_missing(cells: pl.Series) -> pl.Series:
    return (
        cells.is_null() | (cells.str.strip_chars() == "")
        if cells.dtype == pl.String
        else cells.is_null()
    )


def _matched(
    frame: pl.DataFrame, labels: Codes, name: Namer, reading: EvaluationReading
) -> Matched:
    if reading.spans:
        tagging = Tagging(reading.scheme, reading.ignore, reading.names)
        return match_spans(
            _lists(frame[_TRUE], name), _lists(frame[_FOUND], name), tagging, labels, name
        )
    true, found = (_boxes(frame[role], labels, name) for role in (_TRUE, _FOUND))
    threshold = DEFAULT_THRESHOLD if reading.threshold is None else reading.threshold
    return match_boxes(true, found, reading.box_format or "xywh", reading.iou, threshold, name)


def _lists(cells: pl.Series, name: Namer) -> list[Any]:
    """Each cell's list. As text it is JSON, a printed Python list, or tags with spaces between."""
    if cells.dtype != pl.String:
        if not (cells.dtype.is_nested() or cells.dtype == pl.Object or cells.is_empty()):
            raise InputError(f"{name(0)}: {_NO_LIST}")
        return as_documents(cells, "the column")
    lists = [_parsed(text.strip(), name, document) for document, text in enumerate(cells)]
    if len(lists) >= _FEWEST_TO_TELL and not cells.str.contains(r"[\s\[]").any():
        raise InputError(f"{name(0)}: {_NO_LIST}")
    return lists


def _parsed(text: str, name: Namer, document: int) -> Any:
    if not text.startswith("["):
        return text.split()
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
        if "," in text or len(text.split()) == 1:
            return list(ast.literal_eval(text))
        if "..." not in text:  # as NumPy prints an array, unless it has cut that short
            return [item.strip("'\"") for item in text.strip("[]").split()]
    raise InputError(f"{name(document)}: cannot read the list {quoted(clipped(text, 60))}.")


def _boxes(cells: pl.Series, labels: Codes, name: Namer) -> Boxes:
    """COCO's boxes are taken column by column, since they are many."""
    if cells.dtype != pl.List(COCO_BOX):
        return boxes_of_records(_lists(cells, name), labels, name)
    lengths = cells.list.len().to_numpy()
    boxes = cells.filter(lengths > 0).explode().struct.unnest()
    distinct = boxes["label"].unique(maintain_order=True)
    codes = boxes["label"].replace_strict(distinct, labels.of(distinct), return_dtype=pl.Int64)
    has_scores = boxes["score"].is_not_null().any()
    return Boxes(
        document=np.repeat(np.arange(len(cells)), lengths),
        label=codes.to_numpy(),
        numbers=boxes["box"].to_numpy().reshape(-1, 4),
        score=boxes["score"].fill_null(math.inf if has_scores else math.nan).to_numpy(),
        area=boxes["area"].to_numpy(),
        is_crowd=boxes["iscrowd"].to_numpy(),
    )


def _detections(matched: Matched) -> pl.Series:
    has_score = ~np.isnan(matched.score)
    steps = np.floor(np.nan_to_num(matched.score) * _SCORE_STEPS + 1e-9)
    distinct, places = np.unique(2 * steps + matched.is_hit, return_inverse=True)
    keys = [detection_key(code // 2 / _SCORE_STEPS, bool(code % 2)) for code in distinct.tolist()]
    return pl.Series([*keys, NO_DETECTION]).gather(np.where(has_score, places, NOTHING))


def _document_ids(lines: Ints, table: Table) -> list[str]:
    """Without ids of its own, a document is known by its place in the input."""
    if table.document_ids:
        return [table.document_ids[line - 1] for line in lines.tolist()]
    return [f"{table.number} {line}" for line in lines.tolist()]
