"""The rules with their checks, and the trend over runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from confusion._base.calendar import span_of_dates
from confusion._base.text import listing, plural, printable
from confusion._result.evaluation import Evaluation
from confusion._result.summary import level_text
from confusion._result.verdicts import RuleResult, Trend
from confusion.report._charts.lines import Chart
from confusion.report._charts.series import series_chart
from confusion.report._sections.differences import MetricChange, difference_table
from confusion.report._table import RowLimits, Table

MARKS = {"pass": "✓", "fail": "✕", "undetermined": "?", "warn": "!"}
_MOST_CHECKS_ON_PAPER = 8


@dataclass(frozen=True)
class RuleView:
    status: str
    mark: str
    text: str
    tally: str
    checks: Sequence[tuple[str, str]]  # each one's status and sentence
    notes: Sequence[str]


@dataclass(frozen=True)
class TrendView:
    lead: str
    charts: Sequence[Chart]
    tables: Sequence[Table]


def rule_views(ev: Evaluation, limits: RowLimits) -> list[RuleView]:
    return [_rule_view(ev, rule, limits) for rule in ev.rules]


def _rule_view(ev: Evaluation, rule: RuleResult, limits: RowLimits) -> RuleView:
    passed = [check for check in rule.checks if check.status == "pass"]
    # Of checks that all passed, the closest call says most.
    telling = [check for check in rule.checks if check.status != "pass"] or passed[:1]
    shown = telling[: limits.groups if limits.on_screen else _MOST_CHECKS_ON_PAPER]
    notes = [rule.note, *limits.left_out(len(shown), len(telling), "checks that did not pass")]
    if rule.not_judged:
        places = (
            f"{ev.phrases.where(place)} ({plural(place.support.rows, 'row')})"
            for place in rule.not_judged
        )
        most = 40 if limits.on_screen else 6
        notes.append(f"Not checked, for having too few rows: {listing(places, most=most)}.")
    tally = f"{len(passed):,} of {plural(len(rule.checks), 'check')} passed" if rule.checks else ""
    all_passed = len(passed) == len(rule.checks)
    closest = "Closest to the limit: " if all_passed and len(passed) > 1 else ""
    checks = [(rule.status_of(check), closest + check.text) for check in shown]
    text = f"{printable(rule.name)}: {rule.text}" if rule.name else rule.text
    return RuleView(rule.status, MARKS[rule.status], text, tally, checks, list(filter(None, notes)))


def trend_view(ev: Evaluation, limits: RowLimits) -> TrendView | None:
    if not (trend := ev.trend):
        return None
    lead = f"The blue band is each run's {level_text(ev)} interval."
    if any(series.usual for series in trend.series):
        lead += (
            f" The dashed lines mark the usual range, in which {level_text(ev)} of runs fall if "
            "nothing has changed."
        )
    if any(point.failed for series in trend.series for point in series.points):
        lead += " A cross marks a failed check."
    charts = [chart for series in trend.series for chart in series_chart(ev, series)]
    tables = [_changes_table(ev, trend)] if trend.changes else []
    return TrendView(lead, charts, tables)


def _changes_table(ev: Evaluation, trend: Trend) -> Table:
    changes = {}
    for change in trend.changes:
        now = change.now or ev.metrics[change.metric]
        changes[change.metric] = MetricChange(change.baseline, now, change.difference)
    runs = plural(len(trend.baseline_dates), "previous run")
    lead = f"This run over all rows, compared with {runs} ({span_of_dates(trend.baseline_dates)})."
    note = f"The intervals are adjusted for the number of metrics. {trend.note}".rstrip()
    return difference_table(ev, changes, ("Previous runs", "This run"), lead, note)
