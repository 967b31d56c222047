"""The whole report, as the templates see it. A section is worked out only if it is used."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from confusion._base.text import amount, clipped, listing, plural, printable, width_of
from confusion._result import summary
from confusion._result.evaluation import Evaluation
from confusion.report._exports.junit import Suite, suite
from confusion.report._sections.classes import class_tables
from confusion.report._sections.comparison import comparison_tables
from confusion.report._sections.gaps import legend
from confusion.report._sections.groups import BreakdownView, breakdown_views
from confusion.report._sections.matrix import (
    MatrixSection,
    MatrixView,
    fits_beside_findings,
    matrix_section,
    matrix_view,
    shares_note,
)
from confusion.report._sections.method import MethodView, method_view, metrics_table
from confusion.report._sections.rules import MARKS, RuleView, TrendView, rule_view, trend_view
from confusion.report._sections.scores import ScoresView, scores_view
from confusion.report._table import RowLimits, Table

_MOST_WARNINGS = 2
_MOST_BESIDE_MATRIX = 1150  # characters of findings, past which they need the page's whole width
_ROWS_IN_FIVE_PAGES = 105
_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]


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
        """Each one's headline, and the rest of its text."""
        return [
            (f.headline, f.text.removeprefix(f.headline).strip()) for f in self.evaluation.findings
        ]

    @property
    def first_findings(self) -> list[tuple[str, str]]:
        return self.findings[: summary.MOST_FINDINGS]

    @property
    def other_findings(self) -> list[tuple[str, str]]:
        return self.findings[summary.MOST_FINDINGS :]

    @property
    def no_findings(self) -> str:
        return summary.NOTHING_STANDS_OUT

    @property
    def warnings(self) -> list[str]:
        texts = [clipped(note.text, 220) for note in self.evaluation.notes if note.warning]
        more = len(texts) - _MOST_WARNINGS
        return [
            *texts[:_MOST_WARNINGS],
            *[f"{plural(more, 'more warning')} under Method."] * (more > 0),
        ]

    @property
    def weights_note(self) -> str:
        ev = self.evaluation
        text = (
            f"Counts in this report are sums of weights: {amount(ev.matrix.total)} over "
            f"{plural(ev.rows.counted, 'row')}. Intervals and † follow the rows, and not the sums."
        )
        return text * ev._phrases.weighted

    @cached_property
    def summary_matrix(self) -> MatrixView | None:
        ev = self.evaluation
        length = sum(width_of(" ".join(each)) for each in self.first_findings)
        if not (fits_beside_findings(ev) and length <= _MOST_BESIDE_MATRIX):
            return None
        return matrix_view(ev, ev.matrix, ev.labels, across=2)

    @property
    def shares_note(self) -> str:
        return shares_note(self.evaluation)

    @cached_property
    def matrix_section(self) -> MatrixSection | None:
        needed = self.evaluation.matrix.total and not self.summary_matrix
        return matrix_section(self.evaluation) if needed else None

    @cached_property
    def classes(self) -> Sequence[Table]:
        return class_tables(self.evaluation, self.room)

    @cached_property
    def breakdowns(self) -> Sequence[BreakdownView]:
        return breakdown_views(self.evaluation, self.room)

    @property
    def groups_legend(self) -> str:
        return legend(self.evaluation)

    @cached_property
    def rules(self) -> Sequence[RuleView]:
        return [rule_view(self.evaluation, each, self.room) for each in self.evaluation.rules]

    @property
    def suites(self) -> Sequence[Suite]:
        return [suite(self.evaluation, each) for each in self.evaluation.rules]

    @cached_property
    def trend(self) -> TrendView | None:
        return trend_view(self.evaluation)

    @cached_property
    def comparison(self) -> Sequence[Table]:
        return list(comparison_tables(self.evaluation, self.room))

    @cached_property
    def scores(self) -> ScoresView | None:
        return scores_view(self.evaluation)

    @cached_property
    def metrics(self) -> Table:
        return metrics_table(self.evaluation)

    @cached_property
    def method(self) -> MethodView:
        return method_view(self.evaluation, self.room)

    @property
    def sections(self) -> list[tuple[str, str]]:
        """The name of the partial, and the heading, of each section that has something to show."""
        possible = (
            ("classes", "Error and F-score by class, worst first", self.classes),
            ("matrix", "Confusion matrix", self.matrix_section),
            ("findings", "Further findings", self.other_findings),
            ("rules", "Rules", self.rules),
            ("trend", "Trend", self.trend),
            ("comparison", "Against the baseline model", self.comparison),
            ("scores", "Scores and thresholds", self.scores),
            ("groups", "Groups", self.breakdowns),
            ("metrics", "Metrics and their meanings", True),
            ("method", "Method and provenance", True),
        )
        return [(name, heading) for name, heading, content in possible if content]

    @property
    def brief(self) -> bool:
        """Whether the results fit on page one, which then ends before the reference sections."""
        before = [name for name, _ in self.sections[:-2]]
        return set(before) <= {"classes", "findings"} and len(self.classes) <= 2

    @property
    def likely_long(self) -> bool:
        """A guess at whether the PDF passes five pages."""
        tables = [*self.classes, *self.comparison, self.metrics]
        tables += [table for each in self.breakdowns for table in (*each.rates, *each.details)]
        large = (
            self.matrix_section,
            self.trend,
            self.scores,
            *(b.matrices for b in self.breakdowns),
        )
        rows = sum(len(table.rows) + 3 for table in tables) + 22 * sum(map(bool, large))
        return rows + 4 * len(self.rules) > _ROWS_IN_FIVE_PAGES


def _in_words(date: datetime.date) -> str:
    """Not by strftime, which follows the locale."""
    return f"{date.day} {_MONTHS[date.month - 1]} {date.year}"
