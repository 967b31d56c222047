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
from confusion.report._exports.junit import Suite, suites
from confusion.report._sections.gaps import legend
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

_MOST_WARNINGS = 2
_ROWS_IN_FIVE_PAGES = 105
_MONTHS = "January February March April May June July August September October November December"


@dataclass(frozen=True)
class Page:
    evaluation: Evaluation
    room: RowLimits

    @property
    def title(self) -> str:
        return clipped(printable(self.evaluation.settings.title or "Model evaluation"), 160)

    @property
    def running_title(self) -> str:
        return clipped(self.title, 48)

    @property
    def date(self) -> str:
        ends = (self.evaluation.first_date, self.evaluation.settings.as_of)
        return " to ".join(dict.fromkeys(map(_in_words, filter(None, ends))))

    @property
    def facts(self) -> list[str]:
        names = [
            clipped(printable(PurePosixPath(each.name).name), 48)
            for each in self.evaluation.sources
        ]
        if any(each.period for each in self.evaluation.sources):
            names = list(dict.fromkeys(names))
        source = listing(names) if len(names) < 3 else plural(len(names), "file")
        return list(filter(None, [source, *summary.facts(self.evaluation)]))

    @property
    def banner(self) -> summary.Banner | None:
        return summary.banner(self.evaluation)

    @property
    def banner_mark(self) -> str:
        return MARKS.get(self.evaluation.verdict or "", "")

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
        return summary.NOTHING_STANDS_OUT

    @property
    def warnings(self) -> list[str]:
        texts = [clipped(note.text, 220) for note in self.evaluation.notes if note.warning]
        more = len(texts) - _MOST_WARNINGS
        if more > 0:
            return [*texts[:_MOST_WARNINGS], f"{plural(more, 'more warning')} under Method."]
        return list(texts)

    @property
    def weights_note(self) -> str:
        ev = self.evaluation
        total = ev.overall.main_count.tallies.total().weight
        text = (
            f"Counts in this report are sums of weights: {amount(total)} over "
            f"{plural(ev.rows.counted, 'row')}. Intervals and † follow the rows, and not the sums."
        )
        return text * ev.phrases.weighted

    @cached_property
    def summary_matrix(self) -> MatrixView | None:
        ev = self.evaluation
        return (
            matrix_view(ev, shown_matrix(ev, ev.overall), ev.labels, across=2)
            if has_matrix_beside(ev)
            else None
        )

    @property
    def shares_note(self) -> str:
        return shares_note(self.evaluation)

    @property
    def groups_legend(self) -> str:
        return legend(self.evaluation)

    @property
    def suites(self) -> Sequence[Suite]:
        return suites(self.evaluation)

    @property
    def sections(self) -> list[tuple[str, str]]:
        """The name of the partial, and the heading, of each section that has something to show."""
        return [(each.key, each.heading) for each in SECTIONS if getattr(self, each.name)]

    def __getattr__(self, name: str) -> Any:
        """A section's view, made once."""
        for section in (each for each in SECTIONS if each.name == name):
            applies = self.evaluation.overall.has_any(section.needs)
            view = self.__dict__[name] = section.view(self.evaluation, self.room) if applies else ()
            return view
        raise AttributeError(name)

    @property
    def tables(self) -> list[Table]:
        """Those of every section, in order. One without a title has its section's."""
        found = []
        for each in SECTIONS:
            for heading, table in _tables_in(getattr(self, each.name), each.heading):
                found.append(replace(table, title=table.title or heading))
        return found

    @property
    def likely_long(self) -> bool:
        """A guess at whether the PDF passes five pages."""
        large = (
            self.matrix_section,
            self.trend,
            self.scores,
            self.slices_and_shifts,
            self.probabilities,
        )
        drawings = sum(map(bool, (*large, *(each.matrices for each in self.breakdowns))))
        rows = sum(len(table.rows) + 3 for table in self.tables) + 14 * drawings
        return rows + 4 * len(self.rules) > _ROWS_IN_FIVE_PAGES


def _tables_in(view: Any, heading: str) -> Iterator[tuple[str, Table]]:
    if isinstance(view, Table):
        yield heading, view
    elif isinstance(view, list | tuple):
        for part in view:
            yield from _tables_in(part, heading)
    elif is_dataclass(view):
        yield from _tables_in(list(vars(view).values()), getattr(view, "title", "") or heading)


def _in_words(date: datetime.date) -> str:
    """Not by strftime, which follows the locale."""
    return f"{date.day} {_MONTHS.split()[date.month - 1]} {date.year}"
