"""Running a job: check, count, judge, and only then write."""

from collections.abc import Mapping
from dataclasses import fields, replace

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import Label, classes_of, match
from confusion._base.placeholders import with_date
from confusion._base.text import quoted
from confusion._counts.row_type import RowType
from confusion._evaluate.evaluate import evaluate_counted
from confusion._jobs.job import Job
from confusion._jobs.outputs import Written, check_outputs, write_outputs
from confusion._jobs.replacing import replacement_note
from confusion._options.option import Option
from confusion._result.counted import Counted
from confusion._result.evaluation import Evaluation
from confusion._rules.check import with_rules
from confusion._store.atomic import refuse_overwriting
from confusion._store.history import History, history_path, read_history, read_result
from confusion._store.places import Place, place_of
from confusion.frames._count import as_reading, dated, read_as_of, refuse_no_rows
from confusion.frames._first_pass import Inputs
from confusion.frames._grouping.in_batches import Progress
from confusion.frames._read import read
from confusion.frames._sources.paths import expand


def run_job(job: Job, progress: Progress) -> tuple[Evaluation, Written]:
    job = replace(job, options=dated(job.options)).dated()
    check_job(job)
    history = None
    if job.history:
        history = read_history(job.history)
        history.refuse_damage(but_on=job.date)
    counted = read_as_of(job.source, job.options, progress, job.base, known_classes(job, history))
    return finish_run(job, counted, history)


def run_on_counts(job: Job, counts: Mapping[str, int | None]) -> tuple[Evaluation, Written]:
    """A job whose input is TP, FP, FN and TN, and no file."""
    job = replace(job, options=dated(job.options)).dated()
    reading = as_reading(job.options)
    check_outputs(job.outputs, job.other_inputs, job.templates, has_rules=False, reading=reading)
    if job.sizes_files:
        raise InputError(
            "--sizes needs the sample as a file: rows, or a matrix with --matrix-rows."
        )
    for option in fields(reading):
        is_given = getattr(reading, option.name) != option.default
        if is_given and option.name != "labels":
            flag = (option.metadata[Option].flag or option.name).replace("_", "-")
            raise InputError(f"--{flag} is about the rows of a file, so it needs one.")
    table = pl.DataFrame({name: [str(count)] for name, count in counts.items()})
    return finish_run(job, read(Inputs(table), reading, job.options.positive), history=None)


def check_job(job: Job) -> None:
    """Refuses what can be refused before the long read."""
    inputs = list(job.other_inputs)
    if not job.query:
        inputs += expand(job.files, job.base)
    if other_tables := [*job.truth_files, *job.sizes_files]:
        as_of = job.options.as_of
        names = [with_date(name, as_of) if as_of else name for name in other_tables]
        inputs += expand(names, job.base)
    check_outputs(
        job.outputs, inputs, job.templates, has_rules=bool(job.rules), reading=job.options
    )
    _pinned(job)  # raises if a pinned result cannot be read
    if job.history and job.history.exists() and not job.history.is_dir():
        raise InputError(
            f"The history {quoted(str(job.history))} is a file, and has to be a folder."
        )
    if job.history and job.options.as_of:
        _refuse_outputs_in(job.history, job)
        refuse_overwriting([history_path(job.history, job.date)], inputs)


def _refuse_outputs_in(history: Place, job: Job) -> None:
    for path in job.outputs:
        is_inside = path.suffix == ".json" and path.resolve().parent == history.resolve()
        if is_inside and path.stem not in (str(job.date), "{date}"):
            raise InputError(
                f"The output {quoted(str(path))} would land among the history. Move it."
            )


def _pinned(job: Job) -> dict[str, Evaluation]:
    return {rule.pin: read_result(place_of(rule.pin, job.folder)) for rule in job.rules if rule.pin}


def known_classes(job: Job, history: History | None) -> list[Label]:
    """Labels that are valid answers even on a day when no row is of that class."""
    named = [rule.label for rule in job.rules if rule.label is not None]
    return [*named, *(history.valid_answers if history else ())]


def finish_run(job: Job, counted: Counted, history: History | None) -> tuple[Evaluation, Written]:
    """From a dated job's counts to its outputs and its stored result."""
    # With rules, a day without rows is for them to call undetermined. A backfill goes on.
    is_backfill = any(source.period for source in counted.sources)
    if not (job.rules or is_backfill):
        refuse_no_rows(counted)
    if history:
        counted = replace(counted, notes=[*counted.notes, *history.notes])
        counted = _with_positive_class(counted, job, history)
    evaluation = evaluate_counted(counted, job.options)
    if job.rules or history:
        runs = history.runs if history else ()
        evaluation = with_rules(evaluation, job.rules, runs, _pinned(job))
    if history is None:
        return evaluation, write_outputs(evaluation, job.outputs, {"templates": job.templates})
    replaced = history.result_on(job.date)
    note = replacement_note(replaced, evaluation) if replaced else None
    if note:
        evaluation = replace(evaluation, notes=(note, *evaluation.notes))
    stored = history_path(history.folder, job.date)
    return evaluation, write_outputs(
        evaluation, job.outputs, {"templates": job.templates}, stored_as=stored
    )


def _with_positive_class(counted: Counted, job: Job, history: History) -> Counted:
    """The counts with the positive class added, if no row has it but the latest run does.

    A rare class may miss a day. If the history knows it, it is no typing mistake.
    """
    wanted = job.options.expected_class
    is_multilabel = counted.reading.row_type is RowType.SEVERAL_LABELS
    if wanted is None or is_multilabel or counted.classes.declared:
        return counted
    labels = counted.classes.completed().labels
    if not labels or match(wanted, labels) is not None or not history.runs:
        return counted
    known = match(wanted, history.runs[-1].evaluation.labels)
    return counted if known is None else counted.among(classes_of([*labels, known]))
