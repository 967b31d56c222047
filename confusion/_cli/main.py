"""The command line's shape. What the commands do is in `commands`, loaded only when one runs."""

import atexit
import gc
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from confusion._cli.errors import explain
from confusion._cli.parsing import COULD_NOT_RUN, Command, Group, ReportCommand, with_flags
from confusion._options.reading import ELSEWHERE
from confusion._options.settings import REPORT
from confusion._version import VERSION

app = typer.Typer(
    cls=Group,
    help="Confusion-matrix metrics with honest intervals, and reports that put per-class error "
    "first. Start with: confusion demo",
    epilog="Exit status: 0 done, and every rule passed; 1 a rule failed; 2 could not run; "
    "3 a rule could not be decided.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Outputs = Annotated[
    list[str] | None,
    typer.Option(
        "--output",
        "-o",
        metavar="PATH",
        help="A file to write: the report as .html, .pdf or .md; the result as .json; tables as "
        ".xlsx, .csv or .tex; the matrix as .png or .svg; rules as .xml; .prom for Prometheus. "
        "Can be repeated.",
        rich_help_panel=REPORT,
    ),
]
AsJson = Annotated[
    bool,
    typer.Option(
        "--json", help="Print the result as JSON, and nothing else.", rich_help_panel=REPORT
    ),
]
Templates = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="Templates that override the built-in ones.", rich_help_panel=REPORT
    ),
]


def _run(name: str, *arguments: object, **flags: object) -> None:
    """Call the function `name` in `commands`, and exit with its status.

    Any error, expected or not, is a few lines and exit 2: a crash is not a failed rule.
    """
    try:
        from confusion._cli import commands

        flags_in_use = {key: value for key, value in flags.items() if value is not None}
        status: int = getattr(commands, name)(*arguments, **flags_in_use)
        sys.stdout.flush()
    except BaseException as error:
        if os.environ.get("CONFUSION_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        print(f"error: {explain(error)}", file=sys.stderr)
        status = COULD_NOT_RUN
    raise typer.Exit(status)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"confusion {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None: ...


def _count_flag(help: str) -> Any:
    return typer.Option(metavar="N", help=help, rich_help_panel="Four counts, in place of FILE")


@app.command(cls=ReportCommand)
@with_flags()
def report(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE",
            help="CSV, TSV, Parquet, Arrow, JSON or xlsx; a folder or a pattern; or - for stdin.",
        ),
    ] = None,
    *,
    tp: Annotated[
        int | None, _count_flag("True positives. With all four, no FILE is needed.")
    ] = None,
    fp: Annotated[int | None, _count_flag("False positives.")] = None,
    fn: Annotated[int | None, _count_flag("False negatives.")] = None,
    tn: Annotated[int | None, _count_flag("True negatives.")] = None,
    database: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="A database to read in place of FILE, or '$NAME' of a variable with its URL.",
            rich_help_panel=ELSEWHERE,
        ),
    ] = None,
    sql: Annotated[
        str | None,
        typer.Option(
            metavar="QUERY", help="The query that gives the rows.", rich_help_panel=ELSEWHERE
        ),
    ] = None,
    output: Outputs = None,
    templates: Templates = None,
    as_json: AsJson = False,
    help_all: Annotated[bool, typer.Option("--help-all", help="Show every flag.")] = False,
    **flags: object,
) -> None:
    """Evaluate predictions: print a summary, and write a report to each -o.

    Example: confusion report predictions.csv --by site -o audit.pdf
    """
    counts = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    _run("report", files or [], counts, database, sql, output or [], templates, as_json, **flags)


@app.command(cls=Command)
@with_flags(only={"as_of"})
def run(
    job: Annotated[Path, typer.Argument(metavar="JOB.toml", help="The job file.")],
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE", help="Files to read in place of the job's."),
    ] = None,
    *,
    output: Outputs = None,
    as_json: AsJson = False,
    backfill: Annotated[
        bool,
        typer.Option("--backfill", help="Run once for each period of the job's time, in order."),
    ] = False,
    **flags: object,
) -> None:
    """Run a job: evaluate, judge its rules and add to its history. -o replaces its outputs."""
    _run("run", job, files or [], output or [], as_json, backfill, **flags)


@app.command(cls=Command)
@with_flags(only={"title", "summary", "about", "display_rows", "paper", "relabel"})
def render(
    results: Annotated[
        list[str],
        typer.Argument(metavar="RESULT.json", help="Stored results, or a folder of them."),
    ],
    *,
    output: Outputs = None,
    templates: Templates = None,
    as_json: AsJson = False,
    overlap: Annotated[
        Literal["add", "latest"] | None,
        typer.Option(
            help="For results that share a period: add them if their rows are different ones, or "
            "take the latest if each holds the same rows again."
        ),
    ] = None,
    **flags: object,
) -> None:
    """Report on stored results, with no data at hand. Several are added together."""
    _run("render", results, output or [], templates, as_json, overlap, **flags)


@app.command(cls=Command)
@with_flags(only={"title", "summary", "about", "paper"})
def compare(
    results: Annotated[
        list[str],
        typer.Argument(
            metavar="RESULT.json",
            help="Stored results, or history folders. The first is the reference.",
        ),
    ],
    *,
    output: Annotated[
        list[str] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A file to write: .html, .pdf, .md, .xlsx or .json. Can be repeated.",
            rich_help_panel=REPORT,
        ),
    ] = None,
    templates: Templates = None,
    as_json: AsJson = False,
    **flags: object,
) -> None:
    """Set results on different rows side by side, or give an overview of several jobs."""
    _run("compare", results, output or [], templates, as_json, **flags)


@app.command(cls=Command)
def verify(
    result: Annotated[str, typer.Argument(metavar="RESULT.json", help="A stored result.")],
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE", help="The files that it was made from, to count again."),
    ] = None,
) -> None:
    """Check that a result's figures follow from its counts. The exit status is 1 if not."""
    _run("verify", result, files or [])


def _guess(help: str, *flags: str) -> Any:
    return typer.Option(
        *flags, metavar="RATE", help=help, rich_help_panel="Guesses, in place of RESULT"
    )


@app.command(cls=Command)
@with_flags(only={"positive", "level"})
def plan(
    result: Annotated[
        str | None,
        typer.Argument(metavar="RESULT.json", help="An earlier result, to take the rates from."),
    ] = None,
    *,
    width: Annotated[
        float,
        typer.Option(
            metavar="W", help="The interval's width from end to end: 0.1 is 5 points either way."
        ),
    ],
    metric: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="What to plan for. Can be repeated.")
    ] = None,
    accuracy: Annotated[
        list[str] | None, _guess("The accuracy. With --sizes, repeat it as STRATUM=RATE.")
    ] = None,
    recall: Annotated[
        float | None, _guess("The share of positives that are found.", "--recall", "--sensitivity")
    ] = None,
    specificity: Annotated[float | None, _guess("The share of negatives that are cleared.")] = None,
    prevalence: Annotated[float | None, _guess("The share of rows that are positive.")] = None,
    sizes: Annotated[
        str | None, typer.Option(metavar="FILE", help="A table of the strata and their sizes.")
    ] = None,
    as_json: AsJson = False,
    **flags: object,
) -> None:
    """Say how many labels an interval of a wanted width takes.

    Example: confusion plan --sensitivity 0.9 --prevalence 0.2 --width 0.1
    """
    guessed = {
        "accuracy": tuple(accuracy or ()),
        "recall": recall,
        "specificity": specificity,
        "prevalence": prevalence,
        "sizes": sizes,
    }
    _run("plan", result, metric or [], width, as_json, guessed, **flags)


@app.command(cls=Command)
def metrics(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Such as recall, or 'macro(f1)'.")
    ] = None,
) -> None:
    """List the metrics, or explain one."""
    _run("metrics", name)


@app.command(cls=Command)
def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write.")] = Path(
        "confusion-demo"
    ),
) -> None:
    """Write synthetic predictions, a job and its history, and report on them."""
    _run("demo", folder)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # A scheduler stops a job with SIGTERM. Taken as Ctrl-C is, it leaves no draft behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Counts hold no cycles, and looking for some takes a third of a run.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)  # or Python would look for them on its way out
    app(prog_name="confusion", windows_expand_args=False)  # a * may be for columns, not files
