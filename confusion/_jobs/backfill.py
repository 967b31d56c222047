"""Building a history from one dated input, with a run for each of its periods."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from confusion._base.errors import InputError
from confusion._base.placeholders import has_date
from confusion._jobs.job import Job
from confusion._jobs.outputs import Written, write_outputs
from confusion._jobs.replacing import replacement_note, why_to_keep
from confusion._jobs.run import check_job, finish_run, known_classes
from confusion._result.counted import Counted, Note
from confusion._result.evaluation import Evaluation
from confusion._store.history import History, read_history
from confusion.frames._count import as_reading
from confusion.frames._first_pass import Inputs
from confusion.frames._grouping.in_batches import Progress
from confusion.frames._read import read_periods


@dataclass(frozen=True)
class BackfilledPeriod:
    """One period. If its stored result was left in place, `kept_because` says why."""

    date: datetime.date
    evaluation: Evaluation
    written: Written
    kept_because: str = ""
    replaced: Note | None = None  # any warning about the result that it replaced


def backfill(job: Job, progress: Progress) -> Iterator[BackfilledPeriod]:
    """A run for each period of the files, in order. Only the last writes an undated output."""
    options = job.options
    if not (options.time and job.history):
        raise InputError("--backfill needs a job with time, the column of dates, and with history.")
    inputs = [*job.files, *job.truth_files, *options.where, job.query.sql if job.query else ""]
    if any(map(has_date, inputs)):
        raise InputError(
            "--backfill reads all periods at once, so give it files without {date}. The same goes "
            "for truth, where and sql."
        )
    if job.sizes_files:
        raise InputError(
            "--backfill cannot tell each period's share of the --sizes. Run each day alone."
        )
    check_job(job)
    history = read_history(job.history)
    periods = read_periods(
        Inputs(job.source, options.truth, job.base),
        as_reading(options),
        options.expected_class,
        progress,
        known_classes(job, history),
    )
    first = next(periods, None)
    if first is None:
        raise InputError("There are no dated rows to fill the history from.")
    dated_outputs = [path for path in job.outputs if has_date(str(path))]
    for period, following in pairwise(chain([first], periods, [None])):
        assert period is not None
        date, counted = period
        is_last = following is None
        outputs = job.outputs if is_last else dated_outputs
        run = replace(job, options=replace(options, as_of=date), outputs=outputs).dated()
        filled = _fill(run, counted, history, is_at_an_end=period is first or is_last)
        history = history.with_stored(date)
        yield filled


def _fill(job: Job, counted: Counted, history: History, *, is_at_an_end: bool) -> BackfilledPeriod:
    """Run the job on one period's counts, unless the result stored for it has to stay."""
    check_job(job)
    history.refuse_damage(but_on=job.date)
    stored = history.result_on(job.date)
    if stored:
        reason = why_to_keep(stored, counted, is_at_an_end=is_at_an_end)
        if reason:
            written = write_outputs(stored, job.outputs, {"templates": job.templates})
            return BackfilledPeriod(job.date, stored, written, kept_because=reason)
    evaluation, written = finish_run(job, counted, history)
    note = replacement_note(stored, evaluation) if stored else None
    return BackfilledPeriod(job.date, evaluation, written, replaced=note)
