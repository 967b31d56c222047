"""Running a job: check, count, judge, and only then write."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

from confusion._base.errors import InputError
from confusion._base.labels import classes_of, match
from confusion._base.text import quoted
from confusion._evaluate.evaluate import evaluate_counted
from confusion._jobs.job import Job, with_date
from confusion._jobs.outputs import Written, check_outputs, write_outputs
from confusion._result.counted import Counted, Note
from confusion._result.evaluation import Evaluation
from confusion._rules.check import with_rules
from confusion._rules.runs import Run
from confusion._store.atomic import refuse_overwriting
from confusion._store.history import history_path, read_history, read_result
from confusion.frames._count import as_reading, dated, refuse_no_rows
from confusion.frames._grouping.in_batches import Progress
from confusion.frames._read import read, read_periods
from confusion.frames._sources.paths import expand


def run_job(job: Job, progress: Progress) -> tuple[Evaluation, Written]:
    options = dated(job.options)
    assert options.as_of is not None
    files = [with_date(each, options.as_of) for each in job.files]
    return _run(
        replace(job, options=options, files=files),
        lambda: read(files, as_reading(options), options.positive, progress, job.base),
    )


def backfill(job: Job, progress: Progress) -> Iterator[tuple[Evaluation, Written]]:
    """A run for each period of the files, in order. Only the last writes an undated output."""
    options = job.options
    if not (options.time and job.history):
        raise InputError("--backfill needs a job with time, the column of dates, and with history.")
    if any("{date}" in each for each in job.files):
        raise InputError("--backfill reads all periods at once, so give it files without {date}.")
    _check(job, job.outputs)
    periods = read_periods(job.files, as_reading(options), options._looked_for, progress, job.base)
    if (first := next(periods, None)) is None:
        raise InputError("There are no dated rows to fill the history from.")
    dated_outputs = [each for each in job.outputs if "{date}" in str(each)]
    for (date, counted), following in pairwise(chain([first], periods, [None])):  # type: ignore[misc]
        outputs = dated_outputs if following else job.outputs
        own = replace(job, options=replace(options, as_of=date), outputs=outputs)
        yield _run(own, lambda counted=counted: counted)  # type: ignore[misc]


def _inputs(job: Job) -> list[Path]:
    return [*expand(job.files, job.base), *job.other_inputs]


def _check(job: Job, outputs: Sequence[Path]) -> None:
    check_outputs(
        outputs, _inputs(job), job.templates, has_rules=bool(job.rules), reading=job.options
    )


def _run(job: Job, count: Callable[[], Counted]) -> tuple[Evaluation, Written]:
    date = job.options.as_of
    assert date is not None
    outputs = [Path(with_date(str(each), date)) for each in job.outputs]
    _check(job, outputs)

    runs: list[Run] = []
    notes: list[Note] = []
    stored = []
    if job.history:
        _check_history(job.history, outputs, date)
        runs, notes = read_history(job.history, replacing=date)
        stored.append(history_path(job.history, date))
        refuse_overwriting(stored, _inputs(job))
    pinned = {rule.pin: read_result(job.folder / rule.pin) for rule in job.rules if rule.pin}

    counted = count()
    # With rules, a day without rows is for them to call undetermined. A backfill goes on.
    if not (job.rules or any(each.period for each in counted.sources)):
        refuse_no_rows(counted)
    counted = _with_known_classes(replace(counted, notes=[*counted.notes, *notes]), job, runs)
    evaluation = evaluate_counted(counted, job.options)
    if job.rules or job.history:
        evaluation = with_rules(evaluation, job.rules, runs, pinned)
    return evaluation, write_outputs(evaluation, [*outputs, *stored], job.templates)


def _check_history(folder: Path, outputs: Sequence[Path], date: datetime.date) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"The history {quoted(str(folder))} is a file, and has to be a folder.")
    for path in outputs:
        among = path.suffix == ".json" and path.resolve().parent == folder.resolve()
        if among and path.stem != str(date):
            raise InputError(
                f"The output {quoted(str(path))} would land among the history. Move it."
            )


def _with_known_classes(counted: Counted, job: Job, runs: Sequence[Run]) -> Counted:
    """A rare positive class may miss a day. If the history knows it, it is no typing mistake."""
    wanted, labels = job.options._looked_for, counted.classes.completed().labels
    if (
        wanted is None
        or counted.reading.multilabel
        or not labels
        or match(wanted, labels) is not None
        or not runs
    ):
        return counted
    known = match(wanted, runs[-1].evaluation.labels)
    if known is None or counted.classes.declared:
        return counted
    return counted.among(classes_of([*labels, known]))
