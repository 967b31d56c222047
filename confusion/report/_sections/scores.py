"""The curves, and the table of thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass

from confusion._base.sums import add_up
from confusion._base.text import UNDEFINED, amount, decimal, exact, fixed, percent
from confusion._counts.counts import Counts
from confusion._counts.grid import MOST_SCORES
from confusion._counts.scores import Scores
from confusion._features.scores.bands import bands_of
from confusion._features.scores.findings import (
    cheapest_of_baseline,
    counts_at,
    limits_text,
    threshold_text,
)
from confusion._metrics.arithmetic import predicted_positives, ratio
from confusion._metrics.composite import in_sentence
from confusion._metrics.overlap import f1
from confusion._metrics.rates import (
    false_positive_rate,
    precision,
    prevalence,
    recall,
    specificity,
)
from confusion._result.costs import cost_text
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import figure, span
from confusion._result.records import Band, Choice, ScoreSummary
from confusion._result.summary import level_text
from confusion.report._charts.lines import QUARTER_TICKS, UNIT_FRAME, Chart
from confusion.report._charts.risks import risk_charts
from confusion.report._sections.confusions import rows_title
from confusion.report._table import Cell, Column, RowLimits, Table, count_cell, sort_key

_CAUTION = "These thresholds were chosen on the same data, so they may do worse on new data."


@dataclass(frozen=True)
class ScoresView:
    headline: str
    charts: Sequence[Chart]
    tables: Sequence[Table]


def scores_view(ev: Evaluation, limits: RowLimits) -> ScoresView | None:
    scores = ev.overall.scores
    if not (ev.scores and scores and scores.thresholds):
        return None
    curve = scores.curve()
    matrix = ev.overall.kinds.get("matrix") or scores.matrix
    in_use = matrix.against_rest(scores.positive)
    sentences = []
    for name in ("roc_auc", "gini", "ks", "average_precision"):
        if name not in ev.metrics:  # as in a result of an earlier release
            continue
        definition = ev.definitions[name]
        sentences.append(
            f"{definition.title}: {ev.phrases.with_interval(ev.metrics[name], definition)}."
        )
    charts = []
    if ev.scores.roc_auc.defined:
        curve_counts = [counts for _, counts in curve]
        charts = [
            _roc_chart(ev, ev.scores, curve_counts, in_use),
            _precision_recall_chart(ev, ev.scores, curve_counts, in_use),
            *risk_charts(ev, scores),
        ]
    tables = [_choices_table(ev, ev.scores, scores, in_use), _bands_table(ev, scores)]
    return ScoresView(" ".join(sentences), charts, tables)


def _choices_table(ev: Evaluation, summary: ScoreSummary, scores: Scores, in_use: Counts) -> Table:
    """The threshold in use, and then the best one for each goal."""
    name = "The prediction column" if summary.threshold is None else "In use"
    threshold = "" if summary.threshold is None else exact(summary.threshold)
    rows = [_threshold_row(ev, name, threshold, in_use)]
    for choice in summary.choices:
        goal = _goal(ev, choice)
        if choice.threshold is None:
            rows.append(_unmet_goal_row(ev, goal))
        else:
            threshold = threshold_text(ev, scores, choice.threshold)
            rows.append(
                _threshold_row(ev, goal, threshold, counts_at(ev, scores, choice.threshold))
            )
    if theirs := cheapest_of_baseline(ev):
        threshold = threshold_text(ev, ev.overall.kinds["baseline_scores"], theirs.threshold)
        rows.append(_threshold_row(ev, "Cheapest for the baseline model", threshold, theirs.counts))
    lead = (
        f"A score at or {'below' if ev.reading.reverse_score else 'above'} the threshold is "
        f"predicted {ev.phrases.label(scores.positive)}. "
        f"{_CAUTION}"
    )
    return Table(_columns(ev, "Goal"), rows, "Where to put the threshold", [lead])


def _bands_table(ev: Evaluation, scores: Scores) -> Table:
    """The riskiest band first, each with what follows from flagging it and those above it."""
    assert ev.scores is not None
    bands = ev.scores.bands or bands_of(ev, scores)  # which earlier releases did not store
    all_negatives = add_up([band.rows - band.positives for band in bands])
    rows = []
    flagged = found = 0.0
    for band in bands:
        flagged += band.rows
        found += band.positives
        shares = (band.found, ratio(flagged - found, all_negatives), found / flagged)
        rows.append(
            [
                Cell(_score_range(band)),
                Cell(amount(band.rows)),
                Cell(amount(band.positives)),
                Cell(percent(band.rate.value)),
                Cell(span(band.rate, recall), tone="muted"),
                Cell(UNDEFINED if band.lift is None else fixed(band.lift, 2)),
                *(Cell(UNDEFINED if share is None else percent(share)) for share in shares),
            ]
        )
    columns = [
        Column("Score", "name", 2.1),
        Column(rows_title(ev)),
        Column("Positives"),
        Column("Rate"),
        Column(f"{level_text(ev)} interval", weight=1.8),
        Column("Lift", weight=0.7),
        Column("Positives found", weight=1.1, sub="cumulative"),
        Column("Negatives flagged", weight=1.1, sub="cumulative"),
        Column("Precision", weight=1.1, sub="cumulative"),
    ]
    lead = (
        "The riskiest rows come first. Lift is the band's rate over that of all rows. The "
        "cumulative columns are for flagging this band and those above it."
    )
    notes = []
    if not scores.exact:
        notes.append(
            f"There are over {MOST_SCORES:,} distinct scores, so they were rounded to a grid "
            f"of {amount(len(scores.thresholds))}. The counts at each threshold shown are exact."
        )
    by_grade = all(band.low == band.high for band in bands)
    return Table(
        columns, rows, f"By {'grade' if by_grade else 'decile'} of the score", [lead], notes
    )


def _score_range(band: Band) -> str:
    low, high = (
        exact(end if end.is_integer() else float(f"{end:.4g}")) for end in (band.low, band.high)
    )
    return low if low == high else f"{low} to {high}"


def _roc_chart(
    ev: Evaluation, summary: ScoreSummary, curve: Sequence[Counts], in_use: Counts
) -> Chart:
    points = [(false_positive_rate(counts), recall(counts)) for counts in curve]
    return Chart(
        title="ROC curve",
        caption="Recall (up) against false positive rate (across). The area under it is "
        f"{ev.phrases.with_interval(summary.roc_auc, ev.definitions['roc_auc'])}. The ring is "
        "the model as used, and the dashed line is guessing.",
        frame=UNIT_FRAME,
        x_ticks=UNIT_FRAME.x_ticks(QUARTER_TICKS),
        y_ticks=UNIT_FRAME.y_ticks(QUARTER_TICKS),
        lines=[UNIT_FRAME.line([*points, (0, 0)])],
        guides=[UNIT_FRAME.line([(0, 0), (1, 1)])],
        rings=[UNIT_FRAME.place(false_positive_rate(in_use), recall(in_use))],
    )


def _precision_recall_chart(
    ev: Evaluation, summary: ScoreSummary, curve: Sequence[Counts], in_use: Counts
) -> Chart:
    # In steps, since precision does not run straight between two thresholds.
    recalls = [*map(recall, curve), 0]
    steps = []
    for i, counts in enumerate(curve):
        height = precision(counts)
        steps += [(recalls[i], height), (recalls[i + 1], height)]
    definition = ev.definitions["average_precision"]
    base_rate = prevalence(in_use)
    rings = []
    if predicted_positives(in_use):
        rings = [UNIT_FRAME.place(recall(in_use), precision(in_use))]
    return Chart(
        title="Precision-recall curve",
        caption="Precision (up) against recall (across). Average precision is "
        f"{ev.phrases.with_interval(summary.average_precision, definition)}; "
        f"guessing gives {decimal(base_rate)}.",
        frame=UNIT_FRAME,
        x_ticks=UNIT_FRAME.x_ticks(QUARTER_TICKS),
        y_ticks=UNIT_FRAME.y_ticks(QUARTER_TICKS),
        lines=[UNIT_FRAME.line(steps)],
        guides=[UNIT_FRAME.line([(0, base_rate), (1, base_rate)])],
        rings=rings,
    )


def _goal(ev: Evaluation, choice: Choice) -> str:
    if choice.metric.startswith("expected_cost"):
        goal = "Cheapest"
    else:
        goal = f"Best {in_sentence(ev.definitions[choice.metric].title)}"
    return f"{goal} with {limits_text(ev, choice)}" if choice.keep else goal


def _columns(ev: Evaluation, first_title: str) -> list[Column]:
    titles = ("Misses", "False alarms", "Recall", "Specificity", "Precision", "F1")
    cost = [Column("Cost per row", decides=True)] if ev.settings.cost_metric else []
    return [
        Column(first_title, "name", 2),
        Column("Threshold", weight=1.5),
        *map(Column, titles),
        *cost,
    ]


def _threshold_row(ev: Evaluation, name: str, threshold: str, counts: Counts) -> list[Cell]:
    cells = [
        Cell(name),
        Cell(threshold),
        count_cell(counts.fn),
        count_cell(counts.fp),
    ]
    cost = ev.settings.cost_metric
    metrics = [recall, specificity, precision, f1]
    if cost:
        metrics.append(cost)
    for metric in metrics:
        value = metric(counts)
        text = cost_text(value) if metric == cost else figure(value, metric)
        cells.append(Cell(text, sort=sort_key(value), low_is_bad=metric != cost))
    return cells


def _unmet_goal_row(ev: Evaluation, goal: str) -> list[Cell]:
    cells = [Cell(goal), Cell("not reachable", tone="muted")]
    blanks = len(_columns(ev, "")) - len(cells)
    return cells + [Cell()] * blanks
