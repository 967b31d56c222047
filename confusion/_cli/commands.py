"""What each command does. Each returns its exit status."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from confusion._base.errors import InputError
from confusion._base.text import listing, plural, printable
from confusion._cli import terminal
from confusion._cli.catalogue import describe, listing_of_metrics
from confusion._evaluate.combine import combine
from confusion._evaluate.relabel import relabelled
from confusion._jobs.flags import options_from, relabelling
from confusion._jobs.job import Job, load_job
from confusion._jobs.outputs import Written, check_outputs, write_outputs
from confusion._jobs.run import backfill, run_job
from confusion._metrics.catalogue import lookup
from confusion._options.settings import as_date
from confusion._result.evaluation import Evaluation
from confusion._store.history import read_result
from confusion.frames._sources.paths import expand
from confusion.report._render import Look, restyled

_STATUS = {None: 0, "pass": 0, "fail": 1, "undetermined": 3}


def report(
    files: list[str], outputs: list[Path], templates: Path | None, as_json: bool, **flags: Any
) -> int:
    names = [flags["names"]] if "names" in flags else []
    job = Job(
        options=options_from(flags),
        files=files,
        outputs=outputs,
        templates=templates,
        other_inputs=names,
    )
    return _run(job, as_json)


def run(
    path: Path,
    files: list[str],
    outputs: list[Path],
    as_json: bool,
    by_period: bool,
    as_of: str | None = None,
) -> int:
    job = load_job(path)
    for text in job.warnings:
        print(f"warning: {text}", file=sys.stderr)
    if files:
        job = replace(job, files=files, base=Path())
    if as_of:
        job = replace(job, options=replace(job.options, as_of=as_date(as_of)))
    job = replace(job, outputs=outputs or job.outputs)
    if not by_period:
        return _run(job, as_json)
    if as_of:
        raise InputError(
            "--backfill takes each run's date from its period, so it needs no --as-of."
        )
    with terminal.progress() as advance:
        for evaluation, written in backfill(job, advance):
            date, rows = evaluation.settings.as_of, plural(evaluation.rows.counted, "row")
            print(f"{date}: {rows}, {evaluation.verdict or 'stored'}", file=sys.stderr)
            last = evaluation, written
    _tell(*last, as_json)
    return _STATUS[last[0].verdict]


def _run(job: Job, as_json: bool) -> int:
    with terminal.progress() as advance:
        evaluation, written = run_job(job, advance)
    _tell(evaluation, written, as_json)
    return _STATUS[evaluation.verdict]


def render(
    results: list[str], outputs: list[Path], templates: Path | None, as_json: bool, **look: Any
) -> int:
    """It judges nothing, so its status does not follow a stored verdict."""
    paths = expand(results, Path())
    with terminal.progress() as advance:

        def read(path: Path) -> Evaluation:
            result = read_result(path)
            advance(printable(path.name), int(result.rows.read))
            return result

        evaluation = combine(map(read, paths))
        if changes := relabelling(look.pop("relabel", ())):
            evaluation = relabelled(evaluation, changes)
        evaluation = restyled(evaluation, cast(Look, look))
        check_outputs(
            outputs, paths, templates, has_rules=bool(evaluation.rules), reading=evaluation.reading
        )
        written = write_outputs(evaluation, outputs, templates)
    _tell(evaluation, written, as_json)
    return 0


def metrics(name: str | None) -> int:
    print(listing_of_metrics() if name is None else describe(lookup(name)))
    return 0


def demo(folder: Path) -> int:
    from confusion._cli.demo import write_demo

    print("This demo is synthetic: no patient, clinic or model in it is real.\n")
    job = write_demo(folder)
    evaluation, written = run_job(load_job(job), lambda name, rows: None)
    _tell(evaluation, replace(written, no_pdf=None), as_json=False)
    if written.no_pdf:
        print(f"No PDF was written. {written.no_pdf}", file=sys.stderr)
    print(
        "\nThe failed rule is on purpose: recall at one clinic drops in the last six days.\n"
        f"To run the job again:  confusion run {printable(shlex.quote(str(job)))}\n"
        "On a file of your own: confusion report FILE --actual COL --predicted COL --by COL -o "
        "audit.pdf"
    )
    return 0


def _tell(evaluation: Evaluation, written: Written, as_json: bool) -> None:
    if as_json:
        sys.stdout.write(evaluation.to_json())
    else:
        terminal.print_summary(evaluation)
    notes = [note.text for note in evaluation.notes if note.warning and as_json]
    for text in (*notes, *written.warnings):
        print(f"warning: {printable(text)}", file=sys.stderr)
    if written.paths and not as_json:
        print(f"\nWrote {listing(map(printable, written.paths), most=20)}.")
    if written.no_pdf:
        raise InputError(f"No PDF was written. {written.no_pdf}")
