"""The summary, and progress, in a terminal. Users' text goes out as text, never as markup."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

from confusion._audit.evaluation import Evaluation
from confusion._counts.text import aligned, clipped, plural
from confusion.report._views.matrix import matrix_view
from confusion.report._views.page import Page
from confusion.report._views.table import PAPER, Table

_ROOM = replace(PAPER, classes=10, groups=12)
_MOST_IN_MATRIX = 8
_PIPED_WIDTH = 100
_STYLES = {"pass": "bold blue", "fail": "bold red", "undetermined": "bold yellow"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError("The output was closed.")  # Rich would exit with 1: a failed rule


def print_summary(ev: Evaluation) -> None:
    page = Page(ev, _ROOM)
    console = _Console(markup=False, highlight=False, emoji=False)
    console.width = min(console.width, 120) if console.is_terminal else _PIPED_WIDTH

    def say(text: str | Text, indent: int = 0, style: str = "") -> None:
        for line in (Text(text, style) if isinstance(text, str) else text).wrap(
            console, console.width - indent
        ):
            line.rstrip()
            console.print(" " * indent, line, sep="", soft_wrap=True)

    def block(heading: str, table: str = "") -> None:
        console.print()
        if heading:
            console.print(heading, style="bold", soft_wrap=True)
        if table:
            console.print(table, soft_wrap=True)

    say(f"{page.title}{f', {page.date}' * bool(page.date)}", style="bold")
    say("; ".join(page.facts), style="dim")
    if page.banner:
        block("")
        say(
            Text.assemble(
                (page.banner.headline, _STYLES[page.banner.verdict]), " ", page.banner.detail
            )
        )
    block("", aligned([(h.title, h.value, h.detail) for h in page.headlines], left=(0, 2)))
    block("Findings")
    for number, (headline, detail) in enumerate(page.first_findings, 1):
        say(Text.assemble(f"{number}. ", (headline, "bold"), " ", detail))
    if page.other_findings or not page.findings:
        more = f"The report has {plural(len(page.other_findings), 'more finding')}."
        say(more if page.findings else page.no_findings, style="dim")
    if 0 < len(ev.labels) <= _MOST_IN_MATRIX:
        block("Confusion matrix", _matrix(ev))
    for table in page.classes[:1]:
        block(
            "Error and F-score by class, worst first",
            _plain(
                table, ("Class", "Missed", "Precision", "F1", "Mostly taken for"), len(ev.labels)
            ),
        )
    for each, (by, groups) in zip(page.breakdowns, ev._breakdowns.items(), strict=False):
        for table in each.rates if len(by) == 1 else ():
            titles = tuple(column.title for column in table.columns if column.title != "Gap")
            block(table.title or each.title, _plain(table, titles, len(groups)))
    if any(
        gap.small
        for disparity in ev.disparities
        if len(disparity.by) == 1
        for gap in disparity.gaps
    ):
        say("† Too few rows to set a gap.", style="dim")
    for table in page.comparison[:1]:
        block("Against the baseline model", _plain(table))
    for table in page.scores.tables[:1] if page.scores else ():
        block(table.title, _plain(table))
        say(f"{page.scores.headline if page.scores else ''} {table.lead[0]}", style="dim")
    if page.rules:
        block("Rules")
    for rule in page.rules:
        say(Text.assemble((f"{rule.status}: ", _STYLES[rule.status]), rule.text))
        for text in (*(text for status, text in rule.checks if status != "pass"), *rule.notes):
            say(text, indent=2)
    if ev.notes or ev.rows.excluded:
        block("Notes")
    for excluded in ev.rows.excluded:
        say(f"Left out {plural(excluded.rows, 'row')} because {excluded.reason}.")
    for text in page.method.notes:
        say(text)


def _matrix(ev: Evaluation) -> str:
    view = matrix_view(ev, ev.matrix, ev.labels)
    names = [clipped(line.name, 18) for line in view.lines]
    corner = f"{view.row_axis} ↓ {view.column_axis} →".lower()
    body = [
        [name, *(box.count for box in line.boxes), line.total]
        for name, line in zip(names, view.lines, strict=True)
    ]
    return aligned([[corner, *names, "total"], *body, ["total", *view.totals, view.total]])


def _plain(table: Table, titles: tuple[str, ...] | None = None, total: int = 0) -> str:
    text = table.as_text(len(table.rows))
    kept = [i for i, column in enumerate(text.columns) if titles is None or column.title in titles]
    rows = [
        [text.columns[i].title for i in kept],
        *([clipped(row[i].text, 48) for i in kept] for row in text.rows),
    ]
    left = [place for place, i in enumerate(kept) if text.columns[i].kind != "number"]
    more = total - len(text.rows)
    return aligned(rows, left=left) + f"\n… and {more:,} more" * (more > 0)


@contextmanager
def progress() -> Iterator[Callable[[str, int], None]]:
    """Shows the rows read so far on a terminal, and nothing when piped."""
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    if not sys.stderr.isatty():
        yield lambda name, rows: None
        return
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as shown:
        task, total = shown.add_task("Reading"), 0

        def advance(name: str, rows: int) -> None:
            nonlocal total
            total += rows
            shown.update(task, description=f"{clipped(name, 50)}: {plural(total, 'row')} read")

        yield advance
