"""From any source to counts: tables, steps, a first pass, tidying, and the fold."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from confusion._base.errors import InputError
from confusion._base.labels import Label, classes_of, match
from confusion._base.text import plural
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Counted, Note, Source, shared_folder
from confusion.frames._cleaning.clean import clean
from confusion.frames._cleaning.dates import periods_of
from confusion.frames._counting.fold import count_all
from confusion.frames._counting.passes import Passes, rows_of_tables
from confusion.frames._counting.predictors import predictor_for
from confusion.frames._counting.sample_design import design_of
from confusion.frames._first_pass import FirstPass, Inputs, open_and_group
from confusion.frames._grouping.in_batches import Progress
from confusion.frames._grouping.part import within
from confusion.frames._sizes import with_sizes
from confusion.frames._sources.sizes import Sizes


def read(
    inputs: Inputs,
    reading: EvaluationReading,
    positive: Label | None,
    progress: Progress = lambda name, rows: None,
    known_classes: Sequence[Label] = (),
) -> Counted:
    """Counts files, a frame or a query. `known_classes` are always valid answers."""
    reading = _with_threshold_turned(reading)
    sizes, of_sizes = None, list[Source]()
    if inputs.sizes is not None:
        reading, sizes, of_sizes = with_sizes(inputs, reading)
    with open_and_group(inputs, reading, positive, progress) as first_pass:
        first_pass = replace(first_pass, sources=[*first_pass.sources, *of_sizes])
        return _count(first_pass, reading, positive, known_classes, inputs.date, sizes)


def read_periods(
    inputs: Inputs,
    reading: EvaluationReading,
    positive: Label | None,
    progress: Progress,
    known_classes: Sequence[Label] = (),
) -> Iterator[tuple[datetime.date, Counted]]:
    """Each period that has rows, in order, as if the files held no others."""
    reading = _with_threshold_turned(reading)
    with open_and_group(inputs, reading, positive, progress) as whole:
        # A fault in any period is found before the first is counted.
        cleaned = clean(whole.parts, reading, known_classes)
        # The positive class may be so rare that a period lacks it, and is then added.
        positive_label = None if positive is None else match(positive, cleaned.classes.labels)
        notes = list(whole.notes)
        if undated := cleaned.excluded.rows("the time is missing"):
            text = f"{plural(undated, 'row')} of the input lack a date, and are in no period."
            notes.append(Note(text, warning=True))
        for date, period in _periods(replace(whole, notes=notes), reading):
            try:
                counted = _count(period, reading, positive, known_classes, date)
            except InputError as error:
                raise InputError(f"In the period of {date}: {error}") from error
            labels = counted.classes.completed().labels
            if positive_label is not None and positive_label not in labels:
                counted = counted.among(classes_of([*counted.classes.labels, positive_label]))
            whole.refuse_changed()
            yield date, counted


def _periods(
    whole: FirstPass, reading: EvaluationReading
) -> Iterator[tuple[datetime.date, FirstPass]]:
    """The start of each period, with the first pass narrowed to its rows."""
    # For each table, by each date as it is written there: the start of its period, and its day.
    starts_by_table = periods_of(whole.parts, reading)
    days_by_table = periods_of(whole.parts, replace(reading, every="day"))
    all_starts = {start for starts in starts_by_table for start in starts.values() if start}
    for start in sorted(all_starts):
        parts = []
        days = set()
        for part, starts, day_of in zip(whole.parts, starts_by_table, days_by_table, strict=True):
            texts = [text for text in starts if starts[text] == start]
            parts.append(within(start, part, texts))
            days |= {datetime.date.fromisoformat(str(day_of[text])) for text in texts}
        date = datetime.date.fromisoformat(start)
        sources = [replace(file, period=date, days=tuple(sorted(days))) for file in whole.sources]
        yield date, FirstPass(parts, sources, whole.notes)


def _count(
    first_pass: FirstPass,
    reading: EvaluationReading,
    positive: Label | None,
    known_classes: Sequence[Label],
    date: datetime.date | None,
    sizes: Sizes | None = None,
) -> Counted:
    named = [] if positive is None else [positive]
    cleaned = clean(first_pass.parts, reading, [*known_classes, *named])
    if first_pass.engine is None:
        predictor = predictor_for(cleaned, positive)
        passes = Passes(predictor, partial(rows_of_tables, predictor))
    else:
        from confusion.frames._counting.in_engine import passes_in_engine

        passes = passes_in_engine(first_pass.engine, cleaned, positive)
    design = None
    if reading.is_sampled and len(cleaned.records):
        design = design_of(passes.predictor, sizes, date)
    counted = count_all(passes, positive, design)
    return _with_sources(
        replace(counted, reading=_with_threshold_turned(counted.reading)), first_pass
    )


def _with_threshold_turned(reading: EvaluationReading) -> EvaluationReading:
    """From the user's scale to that of the counts, or back."""
    if reading.threshold is None:
        return reading
    return replace(reading, threshold=reading.oriented(reading.threshold))


def _with_sources(counted: Counted, first_pass: FirstPass) -> Counted:
    """With the files and the notes on them, which are named without the folder that they share."""
    folder = shared_folder(first_pass.sources)
    notes = (*first_pass.notes, *counted.notes)
    return replace(
        counted,
        sources=[replace(file, name=file.name.removeprefix(folder)) for file in first_pass.sources],
        notes=[replace(note, text=note.text.replace(f"'{folder}", "'")) for note in notes],
    )
