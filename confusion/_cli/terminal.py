"""The summary, and progress, in a terminal. Users' text goes out as text, never as markup."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from confusion._base.text import aligned, clipped, plural, printable
from confusion._jobs.verify import Verification
from confusion._result.evaluation import Evaluation
from confusion._result.sampling import NOT_SAMPLED
from confusion._result.summary import level_text
from confusion.report._page import Page
from confusion.report._sections.matrix import matrix_view, shown_matrix
from confusion.report._sections.method import shown_notes
from confusion.report._side_by_side import SideBySidePage
from confusion.report._table import PAPER, Table

Parts = Iterator[Text | str]  # prose is wrapped, and a plain string is a table, which is not

_ROOM = replace(PAPER, classes=10, groups=12, categories=30)
_MOST_IN_MATRIX = 8
_MOST_DIFFERENCES = 12
_PIPED_WIDTH = 100
_STYLES = {
    "pass": "bold blue",
    "fail": "bold red",
    "undetermined": "bold yellow",
    "warn": "bold yellow",
}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError("The output was closed.")  # Rich would exit with 1: a failed rule


def print_summary(ev: Evaluation) -> None:
    page = Page(ev, _ROOM)
    for section in (
        _opening,
        _findings,
        _classes,
        _matching,
        _sample,
        _selection_rates,
        _groups,
        _slices_and_shifts,
        _models,
        _probabilities_and_scores,
        _rules,
        _notes,
    ):
        _print(section(page))


def print_side_by_side(page: SideBySidePage) -> None:
    parts: list[Text | str] = [
        Text(page.title, "bold"),
        Text(page.facts, "dim"),
        "\n" + _table_text(page.overview, width=60),
        _heading("Findings"),
    ]
    for number, (headline, detail) in enumerate(page.findings, 1):
        parts.append(Text.assemble(f"{number}. ", (headline, "bold"), " ", detail))
    parts += map(Text, page.notes if page.findings else [page.no_findings, *page.notes])
    for table in page.tables[:1]:
        parts += [
            _heading(table.title),
            _table_text(table),
            *(Text(note, "dim") for note in table.notes),
        ]
    _print(parts)


def print_verification(outcome: Verification, stored: Evaluation, *, has_files: bool) -> None:
    def listed(differences: Sequence[str]) -> list[str]:
        hidden = len(differences) - _MOST_DIFFERENCES
        lines = [f"  {text}." for text in differences[:_MOST_DIFFERENCES]]
        return [*lines, f"  … and {hidden:,} more."] if hidden > 0 else lines

    if outcome.changed:
        lines = [
            "Not verified. This result does not agree with its counts or its files:",
            *listed(outcome.changed),
        ]
    else:
        lines = [
            "Verified: the figures follow from the "
            f"counts{', and the counts from the files' if has_files else ''}."
        ]
    if outcome.by_newer_method:
        lines.append(
            f"It was made with {printable(stored.made_with)}, an earlier release. This one has a "
            "newer "
            "method or wording for the following, so it can neither confirm nor refute them:"
        )
        lines += listed(outcome.by_newer_method)
    if outcome.unchecked:
        lines.append(f"Not checked: {'; '.join(outcome.unchecked)}.")
    _print([*lines, *outcome.notes, f"SHA-256 of the result: {stored.sha256}"])


def _print(parts: Iterable[Text | str]) -> None:
    console = _Console(markup=False, highlight=False, emoji=False)
    console.width = min(console.width, 120) if console.is_terminal else _PIPED_WIDTH
    for part in parts:
        lines = [Text(part)] if isinstance(part, str) else part.wrap(console, console.width)
        for line in lines:
            line.rstrip()
            console.print(line, soft_wrap=True)


def _heading(text: str) -> Text:
    return Text(f"\n{text}", "bold")


def _opening(page: Page) -> Parts:
    yield Text(", ".join(filter(None, [page.title, page.date])), "bold")
    yield Text("; ".join(page.facts), "dim")
    if banner := page.banner:
        yield Text.assemble("\n", (banner.headline, _STYLES[banner.verdict]), " ", banner.detail)
    figures = [(headline.title, headline.value, headline.detail) for headline in page.headlines]
    yield "\n" + aligned(figures, left=(0, 2))
    if page.remarks:
        yield Text(f"\n{page.remarks}")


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
        yield _matrix_text(page.evaluation)
    if page.classes:
        level = level_text(page.evaluation)
        yield _heading(f"Error and F-score by class, worst first, with {level} intervals")
        yield _table_text(page.classes[0], without=("Recall", "Specificity"), total_rows=count)
    for table in page.diagnostic:
        yield _heading("Sensitivity and specificity")
        yield _table_text(table, without=("Meaning",))


def _matching(page: Page) -> Parts:
    for table in page.matching:
        yield _heading(table.title)
        yield _table_text(table, without=("Meaning",))
        yield from (Text(note, "dim") for note in table.notes)


def _sample(page: Page) -> Parts:
    if view := page.sampling:
        yield Text("\nIn the matrix, each estimate has its labelled rows in brackets.", "dim")
        for table in view.tables:
            yield _heading(table.title)
            yield _table_text(table)
            yield from (Text(note, "dim") for note in table.notes)


def _selection_rates(page: Page) -> Parts:
    if page.selection:
        for table in page.selection.tables:
            yield _heading(table.title)
            yield _table_text(table)
            yield from (Text(note, "dim") for note in table.notes)


def _groups(page: Page) -> Parts:
    breakdowns = page.evaluation.breakdowns.items()
    for view, (by, groups) in zip(page.breakdowns, breakdowns, strict=False):
        if len(by) != 1:  # the crossed groups are for the report
            continue
        for table in view.rates:
            yield _heading(table.title or view.title)
            yield _table_text(table, without=("Gap",), total_rows=len(groups))
            if any("†" in cell.text for row in table.rows for cell in row[1:]):
                yield Text("† Shown, but left out of comparisons: it has too few rows.", "dim")


def _slices_and_shifts(page: Page) -> Parts:
    if view := page.slices_and_shifts:
        for table in (*view.slices, *view.shifts, *view.examples):
            yield _heading(table.title)
            yield _table_text(table, width=120)
        if view.notes:
            yield Text(f"\n{' '.join(view.notes)}")


def _models(page: Page) -> Parts:
    if page.ranking:
        yield _heading("Several models")
        yield _table_text(page.ranking[0])
    if page.comparison:
        yield _heading("Against the baseline model")
        yield _table_text(page.comparison[0])


def _probabilities_and_scores(page: Page) -> Parts:
    if page.probabilities:
        yield _heading("Probabilities")
        yield _table_text(page.probabilities.figures, without=("Meaning",))
    if page.scores:
        table = page.scores.tables[0]
        yield _heading(table.title)
        yield _table_text(table)
        yield Text(" ".join([page.scores.headline, *table.lead]))


def _rules(page: Page) -> Parts:
    if page.rules:
        yield _heading("Rules")
    for rule in page.rules:
        yield Text.assemble((f"{rule.status}: ", _STYLES[rule.status]), rule.text)
        yield from (Text(f"  {text}") for status, text in rule.checks if status != "pass")
        yield from (Text(f"  {text}", "dim") for text in rule.notes)


def _notes(page: Page) -> Parts:
    texts = [
        f"Left out {plural(excluded.rows, 'row')} because {excluded.reason}."
        for excluded in page.evaluation.rows.excluded
        if excluded.reason != NOT_SAMPLED
    ]
    texts += shown_notes(page.evaluation, page.limits)
    if texts:
        yield _heading("Notes")
        yield from map(Text, texts)


def _matrix_text(ev: Evaluation) -> str:
    view = matrix_view(ev, shown_matrix(ev, ev.overall), ev.labels)
    corner = f"{view.row_axis} ↓ {view.column_axis} →".lower()
    body = [
        [
            clipped(line.name, 18),
            *(f"{box.count} {box.labelled}".strip() for box in line.boxes),
            line.total,
        ]
        for line in view.lines
    ]
    names = (clipped(name, 18) for name in view.names)
    return aligned([[corner, *names, "total"], *body, ["total", *view.totals, view.total]])


def _table_text(
    table: Table, *, without: tuple[str, ...] = (), total_rows: int = 0, width: int = 48
) -> str:
    """A table as aligned text, `without` some columns, and with cells clipped to `width`.

    If the table has only some of `total_rows`, a last line says how many it lacks.
    """
    text = table.as_text(len(table.rows))
    shown = {i: column for i, column in enumerate(text.columns) if column.title not in without}
    headings = [column.title for column in shown.values()]
    body = [[clipped(row[i].text, width) for i in shown] for row in text.rows]
    left = [place for place, column in enumerate(shown.values()) if column.kind != "number"]
    printed = aligned([headings, *body], left=left)
    hidden = total_rows - len(text.rows)
    return f"{printed}\n… and {hidden:,} more" if hidden > 0 else printed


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
        task = shown.add_task("Reading")
        total = 0

        def advance(name: str, rows: int) -> None:
            nonlocal total
            total += rows
            shown.update(task, description=f"{clipped(name, 50)}: {plural(total, 'row')} read")

        yield advance
