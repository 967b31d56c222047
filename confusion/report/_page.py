"""The whole report, as the templates see it. A section is worked out only if it is used."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, is_dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from confusion._base.text import amount, clipped, listing, plural, printable
from confusion._result import summary
from confusion._result.evaluation import Evaluation
from confusion.report._author import as_html, as_quoted_markdown
from confusion.report._exports.junit import Suite, suites
from confusion.report._sections.gaps import gaps_legend
from confusion.report._sections.matrix import (
    MatrixView,
    matrix_view,
    shares_note,
    shown_matrix,
)
from confusion.report._sections.order import SECTIONS
from confusion.report._sections.rules import MARKS
from confusion.report._sections.summary import has_matrix_beside, split_findings
from confusion.report._table import RowLimits, Table

_SECTION_BY_ATTRIBUTE = {section.attribute: section for section in SECTIONS}
_MOST_WARNINGS = 2
# Rough heights on paper, in table rows. They only decide which layout of a PDF is tried first.
_ROWS_IN_FIVE_PAGES = 105
_TABLE_HEADING_ROWS = 3
_DRAWING_ROWS = 14
_RULE_ROWS = 4
_MONTHS = "January February March April May June July August September October November December"


@dataclass(frozen=True)
class Page:
    evaluation: Evaluation
    limits: RowLimits

    @property
    def title(self) -> str:
        return clipped(printable(self.evaluation.settings.title or "Model evaluation"), 160)

    @property
    def running_title(self) -> str:
        return clipped(self.title, 48)

    @property
    def date(self) -> str:
        """The date of the evaluation, or the span of dates that it covers."""
        ends = (self.evaluation.first_date, self.evaluation.settings.as_of)
        dates = [_date_in_words(date) for date in ends if date]
        return " to ".join(dict.fromkeys(dates))

    @property
    def facts(self) -> list[str]:
        """The phrases under the title: the input files, and then what they held."""
        sources = self.evaluation.sources
        names = [clipped(printable(PurePosixPath(source.name).name), 48) for source in sources]
        if any(source.period for source in sources):
            names = list(dict.fromkeys(names))
        files = listing(names) if len(names) < 3 else plural(len(names), "file")
        return [fact for fact in (files, *summary.facts(self.evaluation)) if fact]

    @property
    def banner(self) -> summary.Banner | None:
        return summary.banner(self.evaluation)

    @property
    def banner_mark(self) -> str:
        return MARKS[self.banner.verdict] if self.banner else ""

    @property
    def authors_summary(self) -> str:
        text = self.evaluation.settings.summary
        return as_html(text) if text else ""

    @property
    def authors_markdown(self) -> str:
        return as_quoted_markdown(self.evaluation.settings.summary)

    @property
    def headlines(self) -> list[summary.Headline]:
        return summary.headlines(self.evaluation)

    @property
    def findings(self) -> list[tuple[str, str]]:
        return split_findings(self.evaluation)

    @property
    def first_findings(self) -> list[tuple[str, str]]:
        return self.findings[: summary.MOST_FINDINGS]

    @property
    def no_findings(self) -> str:
        if any(table.has_marks for table in self.tables):
            return "There are no findings, but the tables mark some figures for a closer look."
        return summary.without_findings(self.evaluation)

    @property
    def remarks(self) -> str:
        return " ".join(summary.remarks(self.evaluation))

    @property
    def more_findings(self) -> str:
        """Page one says how many findings it has no room for."""
        hidden = len(self.findings) - len(self.first_findings)
        return f"The full list has {plural(hidden, 'more finding')}." if hidden else ""

    @property
    def warnings(self) -> list[str]:
        texts = [clipped(note.text, 220) for note in self.evaluation.notes if note.warning]
        hidden = len(texts) - _MOST_WARNINGS
        if hidden > 0:
            return [*texts[:_MOST_WARNINGS], f"{plural(hidden, 'more warning')} under Method."]
        return texts

    @property
    def weights_note(self) -> str:
        ev = self.evaluation
        if ev.sampling or not ev.phrases.weighted:
            return ""
        total = ev.overall.main_count.tallies.total().weight
        return (
            f"Counts in this report are sums of weights: {amount(total)} over "
            f"{plural(ev.rows.counted, 'row')}. Intervals and the mark † go by the number of rows."
        )

    @cached_property
    def summary_matrix(self) -> MatrixView | None:
        """The confusion matrix, if it fits beside the findings on page one."""
        ev = self.evaluation
        if not has_matrix_beside(ev):
            return None
        return matrix_view(ev, shown_matrix(ev, ev.overall), ev.labels, across=2)

    @property
    def shares_note(self) -> str:
        return shares_note(self.evaluation)

    @property
    def groups_legend(self) -> str:
        return gaps_legend(self.evaluation)

    @property
    def suites(self) -> Sequence[Suite]:
        return suites(self.evaluation)

    @property
    def sections(self) -> list[tuple[str, str]]:
        """The template's name and the heading of each section that has something to show."""
        return [
            (section.template, section.heading)
            for section in SECTIONS
            if getattr(self, section.attribute)
        ]

    def __getattr__(self, name: str) -> Any:
        """The view of the section in `SECTIONS` with this `attribute`, made on first use."""
        section = _SECTION_BY_ATTRIBUTE.get(name)
        if section is None:
            raise AttributeError(name)
        applies = self.evaluation.overall.has_any(section.needs)
        view = section.view(self.evaluation, self.limits) if applies else ()
        self.__dict__[name] = view  # so that the next look-up does not come here
        return view

    @property
    def tables(self) -> list[Table]:
        """The tables of every section, in order. An untitled one takes the heading above it."""
        return [
            replace(table, title=table.title or heading)
            for section in SECTIONS
            for heading, table in _tables_in(getattr(self, section.attribute), section.heading)
        ]

    @property
    def likely_long(self) -> bool:
        """A guess at whether the PDF passes five pages."""
        views_with_drawings = (
            self.matrix_section,
            self.trend,
            self.scores,
            self.slices_and_shifts,
            self.probabilities,
            *(breakdown.matrices for breakdown in self.breakdowns),
        )
        drawings = sum(1 for view in views_with_drawings if view)
        table_rows = sum(len(table.rows) + _TABLE_HEADING_ROWS for table in self.tables)
        height = table_rows + _DRAWING_ROWS * drawings + _RULE_ROWS * len(self.rules)
        return height > _ROWS_IN_FIVE_PAGES


def _tables_in(view: Any, heading: str) -> Iterator[tuple[str, Table]]:
    """Every table at any depth of a view, with the nearest heading above it."""
    if isinstance(view, Table):
        yield heading, view
    elif isinstance(view, list | tuple):
        for part in view:
            yield from _tables_in(part, heading)
    elif is_dataclass(view):
        yield from _tables_in(list(vars(view).values()), getattr(view, "title", "") or heading)


def _date_in_words(date: datetime.date) -> str:
    # Not strftime, whose month names follow the locale.
    return f"{date.day} {_MONTHS.split()[date.month - 1]} {date.year}"
