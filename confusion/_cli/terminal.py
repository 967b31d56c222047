"""The summary, and progress, in a terminal. Users' text goes out as text, never as markup."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from confusion._base.text import aligned, clipped, plural
from confusion._result.evaluation import Evaluation
from confusion.report._page import Page
from confusion.report._sections.matrix import matrix_view, shown_matrix
from confusion.report._table import PAPER, Table

Parts = Iterator[Text | str]  # prose is wrapped, and a plain string is a table, which is not

_ROOM = replace(PAPER, classes=10, groups=12, categories=30)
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
    for section in (
        _opening,
        _findings,
        _classes,
        _groups,
        _slices_and_shifts,
        _models,
        _rules,
        _notes,
    ):
        for part in section(page):
            for line in (
                [Text(part)] if isinstance(part, str) else part.wrap(console, console.width)
            ):
                line.rstrip()
                console.print(line, soft_wrap=True)


def _heading(text: str) -> Text:
    return Text(f"\n{text}", "bold")


def _opening(page: Page) -> Parts:
    yield Text(", ".join(filter(None, [page.title, page.date])), "bold")
    yield Text("; ".join(page.facts), "dim")
    if banner := page.banner:
        yield Text.assemble("\n", (banner.headline, _STYLES[banner.verdict]), " ", banner.detail)
    yield "\n" + aligned([(h.title, h.value, h.detail) for h in page.headlines], left=(0, 2))


def _findings(page: Page) -> Parts:
    yield _heading("Findings")
    for number, (headline, detail) in enumerate(page.first_findings, 1):
        yield Text.assemble(f"{number}. ", (headline, "bold"), " ", detail)
    if page.other_findings:
        yield Text(f"The report has {plural(len(page.other_findings), 'more finding')}.", "dim")
    if not page.findings:
        yield Text(page.no_findings)


def _classes(page: Page) -> Parts:
    count = len(page.evaluation.labels)
    if 0 < count <= _MOST_IN_MATRIX and page.evaluation.overall.has(["matrix"]):
        yield _heading("Confusion matrix")
        yield _matrix(page.evaluation)
    for table in page.classes[:1]:
        yield _heading("Error and F-score by class, worst first")
        yield _plain(table, ("Recall", "Specificity"), count)
    for table in page.diagnostic:
        yield _heading("Sensitivity and specificity")
        yield _plain(table, ("Meaning",))


def _groups(page: Page) -> Parts:
    """Each column alone: the crossed groups are for the report."""
    ev = page.evaluation
    for table in page.selection.tables if page.selection else ():
        yield _heading(table.title)
        yield _plain(table)
        yield from (Text(note, "dim") for note in table.notes)
    for view, (by, groups) in zip(page.breakdowns, ev.breakdowns.items(), strict=False):
        for table in view.rates if len(by) == 1 else ():
            yield _heading(table.title or view.title)
            yield _plain(table, ("Gap",), len(groups))
            if any("†" in cell.text for row in table.rows for cell in row[1:]):
                yield Text("† Too few rows to set a gap.", "dim")


def _slices_and_shifts(page: Page) -> Parts:
    if view := page.slices_and_shifts:
        for table in (*view.slices, *view.shifts, *view.examples):
            yield _heading(table.title)
            yield _plain(table, width=120)
        if view.notes:
            yield Text(f"\n{' '.join(view.notes)}")


def _models(page: Page) -> Parts:
    for table in page.ranking[:1]:
        yield _heading("Several models")
        yield _plain(table)
    for table in page.comparison[:1]:
        yield _heading("Against the baseline model")
        yield _plain(table)
    if page.probabilities:
        yield _heading("Probabilities")
        yield _plain(page.probabilities.figures, ("Meaning",))
    if page.scores:
        table = page.scores.tables[0]
        yield _heading(table.title)
        yield _plain(table)
        yield Text(" ".join([page.scores.headline, *table.lead]))


def _rules(page: Page) -> Parts:
    if page.rules:
        yield _heading("Rules")
    for rule in page.rules:
        yield Text.assemble((f"{rule.status}: ", _STYLES[rule.status]), rule.text)
        yield from (Text(f"  {text}") for status, text in rule.checks if status != "pass")
        yield from (Text(f"  {text}", "dim") for text in rule.notes)


def _notes(page: Page) -> Parts:
    excluded = page.evaluation.rows.excluded
    texts = [f"Left out {plural(each.rows, 'row')} because {each.reason}." for each in excluded]
    if texts := [*texts, *page.method.notes]:
        yield _heading("Notes")
        yield from map(Text, texts)


def _matrix(ev: Evaluation) -> str:
    view = matrix_view(ev, shown_matrix(ev, ev.overall), ev.labels)
    corner = f"{view.row_axis} ↓ {view.column_axis} →".lower()
    body = [
        [clipped(line.name, 18), *(box.count for box in line.boxes), line.total]
        for line in view.lines
    ]
    names = (clipped(name, 18) for name in view.names)
    return aligned([[corner, *names, "total"], *body, ["total", *view.totals, view.total]])


def _plain(table: Table, without: tuple[str, ...] = (), total: int = 0, width: int = 48) -> str:
    text = table.as_text(len(table.rows))
    kept = [i for i, column in enumerate(text.columns) if column.title not in without]
    rows = [
        [text.columns[i].title for i in kept],
        *([clipped(row[i].text, width) for i in kept] for row in text.rows),
    ]
    left = [place for place, i in enumerate(kept) if text.columns[i].kind != "number"]
    more = total - len(text.rows)
    printed = aligned(rows, left=left)
    return f"{printed}\n… and {more:,} more" if more > 0 else printed


@contextmanager
def progress() -> Iterator[Callable[[str, int], None]]:
    """Shows the rows read so far on a terminal, and nothing when piped."""
    if not sys.stderr.isatty():
        yield lambda name, rows: None
        return
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as shown:
        task, total = shown.add_task("Reading"), 0

        def advance(name: str, rows: int) -> None:
            nonlocal total
            total += rows
            shown.update(task, description=f"{clipped(name, 50)}: {plural(total, 'row')} read")

        yield advance
