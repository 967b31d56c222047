"""The report's tables for LaTeX, with booktabs."""

from collections.abc import Iterator
from dataclasses import replace

from confusion._result.summary import level_text
from confusion.report._page import Page
from confusion.report._sections.matrix import MatrixView, matrix_section
from confusion.report._table import Cell, Column, Table

_ROWS_ON_A_PAGE = 40
_NOTE_OF_MARK = {"*": "* More than chance explains, after correction.", "†": "† Few rows."}


def tex_tables(page: Page) -> Iterator[Table]:
    """The report's tables, each with a title, without charts, and split to fit on pages."""
    ev = page.evaluation
    tables = [_headlines_table(page)]
    if ev.overall.has(["matrix"]) and ev.rows.counted:
        tables.append(_matrix_table(matrix_section(ev).view, len(ev.labels)))
    tables += page.tables
    for table in tables:
        yield from _split_into_pages(table)


def _split_into_pages(table: Table) -> Iterator[Table]:
    plain = table.as_text(len(table.rows))
    notes = list(table.notes)
    for mark, note in _NOTE_OF_MARK.items():
        # The first cell is the user's own name for the row, in which a mark means nothing.
        if any(mark in cell.text for row in plain.rows for cell in row[1:]):
            notes.append(note)
    for start in range(0, len(plain.rows), _ROWS_ON_A_PAGE):
        title = f"{table.title}, continued" if start else table.title
        rows = plain.rows[start : start + _ROWS_ON_A_PAGE]
        yield replace(plain, rows=rows, title=title, notes=notes)


def _headlines_table(page: Page) -> Table:
    columns = [
        Column("Figure", "name"),
        Column("Value"),
        Column(f"{level_text(page.evaluation)} interval", "text"),
    ]
    rows = [
        [Cell(headline.title), Cell(headline.value), Cell(headline.detail)]
        for headline in page.headlines
    ]
    return Table(columns, rows, f"{page.title}: {'; '.join(page.facts)}")


def _matrix_table(view: MatrixView, class_count: int) -> Table:
    lines = [
        [f"{line.key} {line.name}".strip(), *(box.count for box in line.boxes), line.total]
        for line in view.lines
    ]
    lines.append(["total", *view.totals, view.total])
    corner = Column(f"{view.row_axis} ↓ {view.column_axis.lower()} →", "name")
    title = "Confusion matrix"
    if class_count > len(view.lines):
        title += " of the most confused classes"
    columns = [corner, *map(Column, view.headings), Column("total")]
    return Table(columns, [list(map(Cell, line)) for line in lines], title)
