"""What each command does. Each returns its exit status."""

import datetime
import json
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, cast

from confusion._base.calendar import missing_periods
from confusion._base.errors import InputError
from confusion._base.placeholders import with_date
from confusion._base.text import listing, plural, printable
from confusion._cli import terminal
from confusion._cli.catalogue import describe, listing_of_metrics
from confusion._cli.planning import Guesses, plans_in_words
from confusion._cli.stale_junit import junit_on_error
from confusion._counts.cells import as_count
from confusion._evaluate import label_plan
from confusion._evaluate.combine import combine
from confusion._evaluate.compare import compare as side_by_side
from confusion._evaluate.edits import first_edit
from confusion._evaluate.overlap import Overlap
from confusion._evaluate.relabel import relabelled
from confusion._jobs.backfill import BackfilledPeriod, backfill
from confusion._jobs.flags import options_from, relabelling
from confusion._jobs.job import Job, load_job, outputs_named_in, query_from
from confusion._jobs.outputs import Written, check_outputs, write_outputs
from confusion._jobs.run import run_job, run_on_counts
from confusion._jobs.verify import verify as verification
from confusion._metrics.catalogue import lookup
from confusion._options.settings import as_date
from confusion._result.evaluation import Evaluation
from confusion._store.atomic import refuse_overwriting
from confusion._store.document import CountsDoNotAddUpError
from confusion._store.history import latest_results, read_result, was_replaced
from confusion._store.places import Place, place_of
from confusion.frames._count import dated
from confusion.frames._sources.paths import expand
from confusion.report._ownership import refuse_replacing_data
from confusion.report._render import Look, renderer_for, restyled, side_by_side_page
from confusion.report._table import PAPER
from confusion.report._templates import check_folder

_STATUS = {None: 0, "pass": 0, "fail": 1, "undetermined": 3}


def report(
    files: list[str],
    counts: Mapping[str, int | None],
    database: str | None,
    sql: str | None,
    outputs: list[str],
    templates: Path | None,
    as_json: bool,
    **flags: Any,
) -> int:
    job = Job(
        options=options_from(flags),
        files=files,
        query=query_from(database, sql, files),
        outputs=list(map(place_of, outputs)),
        templates=templates,
        other_inputs=[flags[key] for key in ("names", "summary") if key in flags],
    )
    has_rows = bool(files or job.query)
    if has_rows and set(counts.values()) == {None}:
        return _run(job, as_json)
    _check_four_counts(counts, has_rows)
    _print_outcome(*run_on_counts(job, counts), as_json)
    return 0


def _check_four_counts(counts: Mapping[str, int | None], has_rows: bool) -> None:
    lacking = [f"--{name}" for name, count in counts.items() if count is None]
    if has_rows:
        raise InputError("Give either a file, or the counts --tp, --fp, --fn and --tn; not both.")
    if len(lacking) == len(counts):
        raise InputError(
            "Name a file, as in `confusion report predictions.csv`, or give four counts, as in "
            "`confusion report --tp 10 --fp 35 --fn 40 --tn 15`."
        )
    if lacking:
        raise InputError(f"All four counts are needed. Add {listing(lacking)}, even if it is 0.")
    for name, count in counts.items():
        as_count(count, f"--{name}")


def run(
    path: Path,
    files: list[str],
    outputs: list[str],
    as_json: bool,
    is_backfill: bool,
    as_of: str | None = None,
) -> int:
    places = list(map(place_of, outputs))
    expected_outputs = _with_date(places or outputs_named_in(path), as_of)
    with junit_on_error(expected_outputs, creates=False):
        job = load_job(path)
        if as_of and is_backfill:
            raise InputError(
                "--backfill takes each run's date from its period, so it needs no --as-of."
            )
        if as_of:
            job = replace(job, options=replace(job.options, as_of=as_date(as_of)))
    for text in job.warnings:
        print(f"warning: {text}", file=sys.stderr)
    if files:
        job = _with_files(job, files)
    job = replace(job, options=dated(job.options), outputs=places or job.outputs)
    return _backfill(job, as_json) if is_backfill else _run(job, as_json)


def _with_files(job: Job, files: list[str]) -> Job:
    """The job with files that start from the working folder. Its other tables stay beside it."""
    truth = [str(place_of(name, job.base)) for name in job.truth_files]
    sizes = next((str(place_of(name, job.base)) for name in job.sizes_files), None)
    options = replace(job.options, truth=truth or None, sizes=sizes)
    return replace(job, options=options, files=files, query=None, base=Path())


def _with_date(outputs: list[Place], as_of: str | None) -> list[Place]:
    """The paths with `as_of`, or else today, in place of {date}. None, if either has a fault."""
    with suppress(InputError):  # which is reported once the job is read
        date = as_date(as_of) if as_of else datetime.date.today()
        return [place_of(with_date(str(path), date)) for path in outputs]
    return []


def _run(job: Job, as_json: bool) -> int:
    outputs = job.dated().outputs if job.rules else ()
    with junit_on_error(outputs, creates=True), terminal.progress() as advance:
        evaluation, written = run_job(job, advance)
    _print_outcome(evaluation, written, as_json)
    return _STATUS[evaluation.verdict]


def _backfill(job: Job, as_json: bool) -> int:
    dates = []
    with junit_on_error(job.outputs, creates=bool(job.rules)), terminal.progress() as advance:
        for filled in backfill(job, advance):
            dates.append(filled.date)
            print(_progress_line(filled), file=sys.stderr)
    _print_outcome(filled.evaluation, filled.written, as_json)
    if missing := missing_periods(dates, dates, job.options.every):
        print(f"warning: The input has no rows for {missing}.", file=sys.stderr)
    return _STATUS[filled.evaluation.verdict]


def _progress_line(filled: BackfilledPeriod) -> str:
    if filled.kept_because:
        return (
            f"{filled.date}: kept the stored result, since {filled.kept_because}. To replace it, "
            "move it away first."
        )
    rows = plural(filled.evaluation.rows.counted, "row")
    line = f"{filled.date}: {rows}, {filled.evaluation.verdict or 'stored'}"
    return f"{line}. {printable(filled.replaced.text)}" if filled.replaced else line


def render(
    results: list[str],
    outputs: list[str],
    templates: Path | None,
    as_json: bool,
    overlap: Overlap | None,
    **look: Any,
) -> int:
    """Report on stored results. It judges nothing, so its status is 0 whatever their verdict."""
    places = list(map(place_of, outputs))
    with junit_on_error(places, creates=False), terminal.progress() as advance:
        paths = expand(results, Path())
        # A history's folder stands for its current results. Replaced ones can be named.
        wanted = [path for path in paths if not was_replaced(path) or str(path) in results]
        paths = wanted or paths

        def read(path: Place) -> Evaluation:
            result = _unedited(path)
            advance(printable(path.name), int(result.rows.read))
            return result

        evaluation = combine(map(read, paths), overlap=overlap)
        if changes := relabelling(look.pop("relabel", ())):
            evaluation = relabelled(evaluation, changes)
        evaluation = restyled(evaluation, cast(Look, look))
        if as_json or any(place.suffix.casefold() == ".json" for place in places):
            evaluation = replace(evaluation)  # whose hash is then that of the JSON written now
        check_outputs(
            places,
            [*paths, *_summary_file(look)],
            templates,
            has_rules=bool(evaluation.rules),
            reading=evaluation.reading,
        )
        written = write_outputs(evaluation, places, {"templates": templates})
    _print_outcome(evaluation, written, as_json)
    return 0


def _summary_file(look: Mapping[str, Any]) -> list[Place]:
    return [look["summary"]] if "summary" in look else []


def _unedited(path: Place) -> Evaluation:
    result = read_result(path)
    if edit := first_edit(result):
        raise InputError(
            f"{printable(path)} has been changed since it was made: {edit}. `confusion verify` "
            "lists all that differs."
        )
    return result


def compare(
    results: list[str], outputs: list[str], templates: Path | None, as_json: bool, **flags: Any
) -> int:
    """It judges nothing, so its status is 0 whatever the results' verdicts."""
    look = cast(Look, {**flags, "templates": templates})
    paths = latest_results(list(map(place_of, results)))
    places = list(map(place_of, outputs))
    check_folder(templates)
    refuse_overwriting(places, [*paths.values(), *_summary_file(look)])
    refuse_replacing_data(places)
    for place in places:
        renderer_for(place, of_comparison=True)

    comparison = side_by_side({name: _unedited(path) for name, path in paths.items()})
    written = write_outputs(comparison, places, look)
    if as_json:
        _print_whole(comparison.to_json())
    else:
        terminal.print_side_by_side(side_by_side_page(comparison, look, PAPER))
    _print_written(written, [], as_json)
    return 0


def verify(result: str, files: list[str]) -> int:
    """Its status is 1 if anything was changed. A file that is no result at all is an error."""
    path = place_of(result)
    try:
        stored = read_result(path)
    except CountsDoNotAddUpError as error:
        print(f"Not verified. {error}")
        return 1
    outcome = verification(stored, files)
    terminal.print_verification(outcome, stored, has_files=bool(files))
    return 1 if outcome.changed else 0


def plan(
    result: str | None,
    metrics: list[str],
    width: float,
    as_json: bool,
    guessed: Mapping[str, Any],
    **keywords: Any,
) -> int:
    guesses = Guesses(**guessed)
    if result and guesses != Guesses():
        raise InputError("Plan either from a stored result or from guessed rates; not both.")
    metrics = metrics or guesses.metrics
    guess = read_result(place_of(result)) if result else guesses.counts(metrics)
    plans = [label_plan.plan(guess, metric=name, width=width, **keywords) for name in metrics]
    if as_json:
        print(
            json.dumps({"labels": max(p.labels for p in plans), "plans": list(map(asdict, plans))})
        )
    else:
        print(plans_in_words(plans))
    return 0


def metrics(name: str | None) -> int:
    print(listing_of_metrics() if name is None else describe(lookup(name)))
    return 0


def demo(folder: Path) -> int:
    from confusion._cli.demo import write_demo

    print("This demo is synthetic: no patient, clinic or model in it is real.\n")
    job = write_demo(folder)
    evaluation, written = run_job(load_job(job), lambda name, rows: None)
    _print_outcome(evaluation, replace(written, no_pdf=None), as_json=False)
    if written.no_pdf:
        print(f"No PDF was written. {written.no_pdf}", file=sys.stderr)
    print(
        "\nThe failed rule is on purpose: recall at one clinic drops in the last six days.\n"
        f"To run the job again:  confusion run {printable(shlex.quote(str(job)))}\n"
        "On a file of your own: confusion report FILE --actual COL --predicted COL --by COL -o "
        "audit.pdf"
    )
    return 0


def _print_outcome(evaluation: Evaluation, written: Written, as_json: bool) -> None:
    """Print the result, its warnings and the files written. Raises if a PDF was not written."""
    warnings = []
    if as_json:
        _print_whole(evaluation.to_json())
        # The summary would have shown these among its notes.
        warnings = [note.text for note in evaluation.notes if note.warning]
    else:
        terminal.print_summary(evaluation)
    _print_written(written, warnings, as_json)


def _print_written(written: Written, warnings: list[str], as_json: bool) -> None:
    for text in (*warnings, *written.warnings):
        print(f"warning: {printable(text)}", file=sys.stderr)
    if written.paths and not as_json:
        print(f"\nWrote {listing(map(printable, written.paths), most=20)}.")
    if written.no_pdf:
        raise InputError(f"No PDF was written. {written.no_pdf}")


def _print_whole(text: str) -> None:
    """Write all of the text to stdout, or raise.

    Unbuffered, Python's text stream loses what a full disk does not take, and says nothing.
    """
    sys.stdout.flush()
    unwritten = memoryview(text.encode())
    while unwritten:
        unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
    sys.stdout.buffer.flush()
