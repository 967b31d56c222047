"""Several results side by side, as the templates see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from confusion._base.text import UNDEFINED, as_percent, clipped, decimal, listing, plural, printable
from confusion._counts.groups import collect
from confusion._counts.scores import Scores
from confusion._evaluate.measures_to_compare import Measure, measures_of
from confusion._metrics.curves import share_at_or_above
from confusion._metrics.types import Metric
from confusion._options.settings import Settings
from confusion._result import summary
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import NO_INTERVAL, capital, figure, points, quote
from confusion._result.side_by_side import SideBySide
from confusion._stats.estimate import Estimate
from confusion.report._author import as_html, as_quoted_markdown
from confusion.report._charts.lines import QUARTER_TICKS, UNIT_FRAME, Chart, Curve
from confusion.report._sections.rules import MARKS
from confusion.report._table import Cell, Column, RowLimits, Table, count_cell, value_cell

_BESIDE_THE_FIRST = 2  # results in one table, each with its difference
_MOST_CURVES = 5
_FEWEST_IN_A_BIN = 10  # rows. These curves have no intervals to show how little a smaller bin says
_MOST_IN_DETAIL_ON_PAPER = 6
_GRAVEST_FIRST = ("fail", "undetermined", "warn", "pass", None)
_TITLES = {
    "metric": "Metrics",
    "class metric": "Error and F1 by class",
    "class share": "Each class's share of the rows",
    "group share": "Each group's share of the rows",
}


@dataclass(frozen=True)
class SideBySidePage:
    comparison: SideBySide
    settings: Settings  # the first result's, with this report's own title, summary and facts
    limits: RowLimits

    @property
    def title(self) -> str:
        return clipped(printable(self.settings.title or "Results side by side"), 160)

    @property
    def running_title(self) -> str:
        return clipped(self.title, 48)

    @property
    def facts(self) -> str:
        comparison = self.comparison
        return (
            f"{plural(len(comparison.results), 'result')}, set against "
            f"{quote(comparison.first_name)}"
        )

    @property
    def authors_summary(self) -> str:
        return as_html(self.settings.summary) if self.settings.summary else ""

    @property
    def authors_markdown(self) -> str:
        return as_quoted_markdown(self.settings.summary)

    @property
    def findings(self) -> list[tuple[str, str]]:
        return [
            (f.headline, f.text.removeprefix(f.headline).strip()) for f in self.comparison.findings
        ]

    @property
    def no_findings(self) -> str:
        if not self.comparison.differences:
            return "No result could be tested against the first."
        return "No difference is statistically significant, once their number is allowed for."

    @property
    def notes(self) -> list[str]:
        by_reason = collect(
            ((reason,), quote(name)) for name, reason in self.comparison.untested.items()
        )
        untested = [
            f"Not tested against the first, since {reason}: {listing(names, most=60)}."
            for (reason,), names in by_reason.items()
        ]
        return [*untested, *self.comparison.notes]

    @property
    def overview(self) -> Table:
        """A row for each result. Jobs that failed come first."""
        results = self.comparison.results
        has_jobs = any(ev.verdict or ev.trend for ev in results.values())
        psi = {difference.name: difference.psi for difference in self.comparison.differences}
        rows = []
        for name in sorted(results, key=lambda name: _GRAVEST_FIRST.index(_status(results[name]))):
            ev = results[name]
            index = psi.get(name)
            cells = [
                Cell(_shown(name), str(ev.settings.as_of or "")),
                count_cell(ev.rows.counted),
                _headline_cell(ev),
                Cell("" if index is None else decimal(index)),
            ]
            if has_jobs:
                cells[1:1] = [_verdict_cell(ev)]
                cells.append(_trend_cell(ev))
            rows.append(cells)
        columns = [
            Column("Result", "name", 1.6),
            Column(
                "Objects"
                if all(ev.matching for ev in self.comparison.results.values())
                else "Rows",
                weight=0.8,
            ),
            Column("Headline", "text", 2),
            Column("PSI", weight=0.6),
        ]
        if has_jobs:
            columns[1:1] = [Column("Verdict", "text", 1.1, decides=True)]
            columns.append(Column("Trend", "text", 2, "against its previous runs"))
        note = (
            "PSI is the population stability index against the first result: of the scores in that "
            "result's deciles or grades, or else of the predictions. Under 0.1 is usually read as "
            "stable."
        )
        return Table(columns, rows, "Overview", notes=[note] if psi else [])

    @cached_property
    def _measures(self) -> dict[str, dict[tuple[object, ...], Measure]]:
        comparison = self.comparison
        names = [difference.name for difference in comparison.differences]
        if not self.limits.on_screen:
            names = names[:_MOST_IN_DETAIL_ON_PAPER]
        results = {name: comparison.results[name] for name in (comparison.first_name, *names)}
        return {name: measures_of(ev) for name, ev in results.items()}

    @cached_property
    def tables(self) -> list[Table]:
        """For each part, tables with a column for each result that could be tested."""
        _, *names = self._measures
        batches = [
            names[i : i + _BESIDE_THE_FIRST] for i in range(0, len(names), _BESIDE_THE_FIRST)
        ]
        tables = [self._table(part, batch) for part in _TITLES for batch in batches]
        return [table for table in tables if table.rows]

    @property
    def left_out(self) -> list[str]:
        return self.limits.left_out(
            len(self._measures) - 1, len(self.comparison.differences), "results in detail"
        )

    def _table(self, part: str, names: Sequence[str]) -> Table:
        first_name = self.comparison.first_name
        estimator = self.settings.estimator
        significant = {
            difference.name: difference.significant for difference in self.comparison.differences
        }
        measures = [(key, m) for key, m in self._measures[first_name].items() if m.part == part]
        most = self.limits.classes * (2 if part == "class metric" else 1)
        rows = []
        for key, ours in measures[:most]:
            cells = [
                Cell(ours.title),
                value_cell(
                    estimator.estimate(ours.metric, ours.subject), ours.metric, interval=True
                ),
            ]
            for name in names:
                theirs = self._measures[name].get(key)
                if theirs is None:
                    cells += [Cell("none", tone="muted"), Cell()]
                    continue
                change = estimator.change(ours.metric, theirs.subject, ours.subject)
                is_marked = part == "metric" and ours.metric.name in significant[name]
                cells.append(
                    value_cell(
                        estimator.estimate(ours.metric, theirs.subject), ours.metric, interval=True
                    )
                )
                cells.append(_change_cell(change, ours.metric, is_marked))
            rows.append(cells)
        interval = f"{as_percent(self.settings.level)} interval"
        columns = [
            Column("Metric" if part.endswith("metric") else "Rows of", "name", 1.5),
            Column(_shown(first_name), sub=interval),
        ]
        for name in names:
            columns += [Column(_shown(name), sub=interval), Column("Difference", sub=interval)]
        notes = self.limits.left_out(len(rows), len(measures), "rows")
        if any(cell.text.endswith("*") for row in rows for cell in row[1:]):
            notes.append(
                f"* Significant after allowing for the {plural(self.comparison.tests, 'test')} "
                "made (Bonferroni)."
            )
        return Table(columns, rows, _TITLES[part], notes=notes)

    @property
    def charts(self) -> list[Chart]:
        comparison = self.comparison
        names = [comparison.first_name, *(difference.name for difference in comparison.differences)]
        results = {name: comparison.results[name] for name in names}
        rocs = [
            Curve(_shown(name), _roc(ev.overall.scores))
            for name, ev in results.items()
            if ev.overall.scores and ev.metrics["roc_auc"].defined
        ]
        calibrations = [
            Curve(
                _shown(name),
                UNIT_FRAME.line(
                    (bin_.probability, bin_.observed.value)
                    for bin_ in ev.calibration.bins
                    if bin_.support.rows >= _FEWEST_IN_A_BIN
                ),
            )
            for name, ev in results.items()
            if ev.calibration
        ]
        charts = [
            _overlaid(
                "ROC curves",
                "Recall (up) against false positive rate (across). The thin line is guessing.",
                rocs,
            ),
            _overlaid(
                "Calibration",
                "The share that came true (up) against the probability (across). On the thin "
                "line, they agree.",
                calibrations,
            ),
        ]
        return [chart for chart in charts if len(chart.curves) > 1]

    @property
    def method(self) -> str:
        return (
            "Each result's rows are taken to be independent of the others'. A difference has the "
            "interval of MOVER, from those of its two figures, and is in points where they are "
            "percentages. Findings are corrected for all "
            f"{plural(self.comparison.tests, 'test')}, by Bonferroni's method."
        )

    @property
    def provenance(self) -> list[tuple[str, str]]:
        about = [
            (
                capital(printable(key).replace("_", " ")),
                "\n".join(map(printable, text.splitlines())),
            )
            for key, text in self.settings.about.items()
        ]
        results = [
            (_shown(name), f"{'; '.join(summary.facts(ev))}.\nSHA-256 {ev.sha256}")
            for name, ev in self.comparison.results.items()
        ]
        return [*about, *results]


def _shown(name: str) -> str:
    return clipped(printable(name), 40)


def _status(ev: Evaluation) -> str | None:
    banner = summary.banner(ev)
    return banner.verdict if banner else None


def _verdict_cell(ev: Evaluation) -> Cell:
    status = _status(ev)
    if status is None:
        return Cell("no rules", tone="muted")
    return Cell(f"{MARKS[status]} {status}", tone="bad" if status == "fail" else "")


def _headline_cell(ev: Evaluation) -> Cell:
    """The recall of a positive class, or else an average over the classes."""
    names = summary.headline_metrics(ev)
    name = next((name for name in ("recall", "macro(f1)") if name in names), names[0])
    estimate, definition = ev.metrics[name], ev.definitions[name]
    return Cell(
        f"{definition.title} {figure(estimate.value, definition)}",
        ev.phrases.interval(estimate, definition),
    )


def _trend_cell(ev: Evaluation) -> Cell:
    if not (ev.trend and ev.trend.changes):
        return Cell("no previous runs", tone="muted")
    moved = [change for change in ev.trend.changes if change.difference.excludes_zero]
    if not moved:
        return Cell("No clear change", f"over {plural(len(ev.trend.baseline_dates), 'run')}")
    definition = ev.definitions[moved[0].metric]
    size = points(moved[0].difference.value, definition, signed=True) + (
        " points" if definition.percent else ""
    )
    return Cell(f"{definition.title} {size}", f"and {len(moved) - 1} more" if moved[1:] else "")


def _change_cell(change: Estimate, metric: Metric, is_marked: bool) -> Cell:
    if not change.defined:
        return Cell(UNDEFINED, tone="muted")
    value, low, high = (
        points(end, metric, signed=True) for end in (change.value, change.low, change.high)
    )
    is_worse = metric.better is not None and (change.value < 0) == (metric.better == "higher")
    return Cell(
        f"{value}{' *' if is_marked else ''}",
        NO_INTERVAL if change.reason else f"{low} to {high}",
        tone="bad" if is_marked and is_worse else "",
    )


def _roc(scores: Scores) -> str:
    found, flagged = share_at_or_above(scores.ranking.weights).tolist()
    return UNIT_FRAME.line([*zip(flagged, found, strict=True), (0, 0)])


def _overlaid(title: str, caption: str, curves: Sequence[Curve]) -> Chart:
    if len(curves) > _MOST_CURVES:
        caption += f" These are the first {_MOST_CURVES} of {len(curves)} results."
    return Chart(
        title=title,
        caption=caption,
        frame=UNIT_FRAME,
        x_ticks=UNIT_FRAME.x_ticks(QUARTER_TICKS),
        y_ticks=UNIT_FRAME.y_ticks(QUARTER_TICKS),
        curves=curves[:_MOST_CURVES],
        guides=[UNIT_FRAME.line([(0, 0), (1, 1)])],
    )
