"""The report's tables for LaTeX, with booktabs."""

from collections.abc import Iterator
from dataclasses import replace

from confusion._result.summary import level_text
from confusion.report._page import Page
from confusion.report._sections.matrix import MatrixView, matrix_section
from confusion.report._table import Cell, Column, Table

_ROWS_ON_A_PAGE = 40
_MARKS = {"*": "* More than chance explains, after correction.", "†": "† Few rows."}


def tex_tables(page: Page) -> Iterator[Table]:
    """Each with a title, as text alone, and short enough for a page."""
    ev = page.evaluation
    figures = [[Cell(each.title), Cell(each.value), Cell(each.detail)] for each in page.headlines]
    columns = [
        Column("Figure", "name"),
        Column("Value"),
        Column(f"{level_text(ev)} interval", "text"),
    ]
    found = [Table(columns, figures, f"{page.title}: {'; '.join(page.facts)}")]
    if ev.overall.has(["matrix"]) and ev.rows.counted:
        found.append(_matrix(matrix_section(ev).view, len(ev.labels)))
    for table in (*found, *page.tables):
        text = table.as_text(len(table.rows))
        marks = [
            key
            for mark, key in _MARKS.items()
            if any(mark in c.text for row in text.rows for c in row[1:])
        ]
        for start in range(0, len(text.rows), _ROWS_ON_A_PAGE):
            title = f"{table.title}, continued" if start else table.title
            yield replace(
                text,
                rows=text.rows[start : start + _ROWS_ON_A_PAGE],
                title=title,
                notes=[*table.notes, *marks],
            )


def _matrix(view: MatrixView, classes: int) -> Table:
    lines = [
        [f"{line.key} {line.name}".strip(), *(box.count for box in line.boxes), line.total]
        for line in view.lines
    ]
    lines.append(["total", *view.totals, view.total])
    corner = Column(f"{view.row_axis} ↓ {view.column_axis.lower()} →", "name")
    return Table(
        [corner, *map(Column, (*view.headings, "total"))],
        [list(map(Cell, line)) for line in lines],
        "Confusion matrix" + (" of the most confused classes" if classes > len(view.lines) else ""),
    )
