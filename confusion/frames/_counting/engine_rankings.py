"""An engine's query for the rankings: a record for each class and step of its probability."""

from collections.abc import Iterator
from dataclasses import replace

import narwhals as nw

from confusion._arrays.marks import Marks
from confusion._base.numeric import np
from confusion._counts.grid import FINEST, search_grids
from confusion._counts.histograms import most_cells
from confusion.frames._counting.batch import ModelOutput, TidyBatch
from confusion.frames._counting.engine_batches import first_of, raw_batches, whole_numbers
from confusion.frames._counting.engine_probabilities import EngineProbabilities, share_names
from confusion.frames._counting.kernels import are_classes
from confusion.frames._grouping.engine_frames import Frame
from confusion.frames._grouping.engine_grid import on_finest_grid, on_grid, row_count

_NUMERIC_KEYS = ("class", "is_actual", "is_answer", "probability")


def batches_by_class(probabilities: EngineProbabilities) -> Iterator[TidyBatch]:
    """Each record is a row for which only one class's probability is known."""
    engine = probabilities.engine
    cleaned = probabilities.rules.cleaned
    frame = _one_class_a_row(probabilities)
    bits = _finest_grid(probabilities, frame)
    frame = frame.with_columns(probability=on_grid(nw.col("probability"), bits, None))
    groups = engine.query.groups
    for cleaner, records, source in raw_batches(engine, cleaned, frame, groups, {}, _NUMERIC_KEYS):
        tidy = {
            role: records.columns[role].mapped(cleaner.maps[role].__getitem__) for role in groups
        }
        batch = TidyBatch(records.having(**tidy), source)
        yield replace(batch, output=_of_one_class(probabilities, batch, bits))


def _one_class_a_row(probabilities: EngineProbabilities) -> Frame:
    """The rows that count, each once for every class, with its probability of that class."""
    query = probabilities.engine.query
    carried = ["place", "answer", *query.groups, *query.numbers]
    carried += [f"{role}_state" for role in query.numbers]
    names = share_names(probabilities.class_count)
    rows = probabilities.counted_rows().select(*carried, *names)
    rows = rows.unpivot(names, index=carried, variable_name="name", value_name="probability")
    rows = on_finest_grid(rows, "probability")
    place = first_of([(nw.col("name") == name, nw.lit(i)) for i, name in enumerate(names)])
    return rows.with_columns(place.alias("class")).with_columns(
        is_actual=nw.col("class") == nw.col("place"),
        is_answer=nw.col("class") == nw.col("answer"),
    )


def _finest_grid(probabilities: EngineProbabilities, frame: Frame) -> int:
    """The grid that `Histograms` would keep all these rows on."""
    distinct = frame.select("class", "is_actual", "probability").unique()
    is_weighted = "weight" in probabilities.engine.query.names

    def excess(bits: int) -> float:
        snapped = on_grid(nw.col("probability"), bits, None)
        cells = row_count(distinct.with_columns(probability=snapped).unique())
        return cells - most_cells(2 * probabilities.class_count, bits, is_weighted)

    return search_grids(excess, FINEST, most=0)


def _of_one_class(probabilities: EngineProbabilities, batch: TidyBatch, bits: int) -> ModelOutput:
    """Each record's probability of its one class. The other classes are marked as unknown."""
    rows = np.arange(len(batch.records))
    places = whole_numbers(batch, "class")
    values = np.zeros((len(rows), probabilities.class_count))
    values[rows, places] = batch.rows.frame["probability"].to_numpy()
    is_actual = whole_numbers(batch, "is_actual") > 0
    is_answer = whole_numbers(batch, "is_answer") > 0
    is_answer &= are_classes(probabilities.rules.classes, probabilities.rules.reading)[places]
    actual = rows[is_actual], places[is_actual]
    predicted = rows[is_answer], places[is_answer]
    no_baseline = np.zeros(0, int), np.zeros(0, int)
    is_another_class = np.arange(probabilities.class_count) != places[:, None]
    unknown_rows, unknown_places = np.nonzero(is_another_class)
    sides = [actual, predicted, no_baseline, (unknown_rows, unknown_places)]
    marks = Marks.of(sides, probabilities.class_count)
    return ModelOutput(probabilities=values, probability_bits=bits, marks=marks)
