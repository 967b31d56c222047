"""The curves, and the table of thresholds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from confusion._base.text import amount, decimal, exact, percent
from confusion._counts.counts import Counts
from confusion._counts.grid import MOST_SCORES
from confusion._features.scores.findings import kept
from confusion._metrics.arithmetic import predicted_positives
from confusion._metrics.composite import in_sentence
from confusion._metrics.overlap import f1
from confusion._metrics.rates import (
    false_positive_rate,
    precision,
    prevalence,
    recall,
    selection_rate,
    specificity,
)
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import figure, with_interval
from confusion._result.records import Choice
from confusion.report._charts.lines import Chart, Frame
from confusion.report._table import Cell, Column, RowLimits, Table, count_cell, sort_key

_FRAME = Frame((0, 1), (0, 1), 190)
_TICKS = [(share, percent(share, 0)) for share in (0, 0.25, 0.5, 0.75, 1)]
_STEPS = 10
_CAUTION = (
    "A threshold chosen on these rows flatters itself on them. Confirm it on other rows before "
    "relying on its figures."
)


@dataclass(frozen=True)
class ScoresView:
    headline: str
    charts: Sequence[Chart]
    tables: Sequence[Table]


def scores_view(ev: Evaluation, room: RowLimits) -> ScoresView | None:
    scores = ev.overall.scores
    if not (ev.scores and scores and scores.thresholds):
        return None
    curve, matrix = scores.curve(), ev.overall.kinds.get("matrix") or scores.matrix
    now = matrix.against_rest(scores.positive)
    in_use = "The prediction column" if ev.scores.threshold is None else "In use"
    chosen = [_row(ev, in_use, ev.scores.threshold, now)]
    for choice in ev.scores.choices:
        at = choice.threshold
        if at is None:
            chosen.append(_row(ev, _goal(ev, choice), None, None))
        else:
            chosen.append(
                _row(ev, _goal(ev, choice), scores.shortest_threshold(at), scores.counts(at))
            )
    spread = [
        _row(ev, f"{percent(selection_rate(c), 0)} of rows", scores.shortest_threshold(at), c)
        for at, c in _spread(curve)
    ]
    grid = (
        f"There are over {MOST_SCORES:,} distinct scores, so they were rounded down to a grid of "
        f"{amount(len(curve))}. The counts at each threshold shown are exact."
    )
    lead = (
        f"A score at or above the threshold is predicted {ev.phrases.label(scores.positive)}. "
        f"{_CAUTION}"
    )
    return ScoresView(
        " ".join(
            f"{ev.definitions[name].title}: "
            f"{with_interval(ev.metrics[name], ev.definitions[name])}."
            for name in ("roc_auc", "average_precision")
        ),
        list(_charts(ev, [c for _, c in curve], now)) if ev.scores.roc_auc.defined else [],
        [
            Table(_columns(ev, "Aim"), chosen, "Where to put the threshold", [lead]),
            Table(
                _columns(ev, "Flags"),
                spread,
                "Across the scores",
                notes=[] if scores.exact else [grid],
            ),
        ],
    )


def _charts(ev: Evaluation, curve: Sequence[Counts], now: Counts) -> Iterator[Chart]:
    assert ev.scores is not None
    ticks = {"frame": _FRAME, "x_ticks": _FRAME.x_ticks(_TICKS), "y_ticks": _FRAME.y_ticks(_TICKS)}
    base = prevalence(now)
    yield Chart(
        title="ROC curve",
        caption="Recall (up) against false positive rate (across). The area under it is "
        f"{with_interval(ev.scores.roc_auc, ev.definitions['roc_auc'])}. The ring is the model as "
        "used, and the dashed line is guessing.",
        lines=[_FRAME.line([*((false_positive_rate(c), recall(c)) for c in curve), (0, 0)])],
        guides=[_FRAME.line([(0, 0), (1, 1)])],
        rings=[_FRAME.place(false_positive_rate(now), recall(now))],
        **ticks,  # type: ignore[arg-type]
    )
    # In steps, since precision does not run straight between two thresholds.
    lower = [*map(recall, curve[1:]), 0]
    steps = [
        (r, precision(c))
        for c, next_r in zip(curve, lower, strict=True)
        for r in (recall(c), next_r)
    ]
    yield Chart(
        title="Precision-recall curve",
        caption="Precision (up) against recall (across). Average precision is "
        f"{with_interval(ev.scores.average_precision, ev.definitions['average_precision'])}; "
        f"guessing gives {decimal(base)}.",
        lines=[_FRAME.line(steps)],
        guides=[_FRAME.line([(0, base), (1, base)])],
        rings=[_FRAME.place(recall(now), precision(now))] if predicted_positives(now) else [],
        **ticks,  # type: ignore[arg-type]
    )


def _goal(ev: Evaluation, choice: Choice) -> str:
    define = ev.definitions
    is_cost = choice.metric.startswith("expected_cost")
    aim = "Cheapest" if is_cost else f"Best {in_sentence(define[choice.metric].title)}"
    return f"{aim} with {kept(ev, choice)}" if choice.keep else aim


def _columns(ev: Evaluation, first: str) -> list[Column]:
    titles = ("Missed", "False alarms", "Recall", "Specificity", "Precision", "F1")
    cost = [Column("Cost a row")] if ev.settings.cost_metric else []
    return [Column(first, "name", 2), Column("Threshold", weight=1.5), *map(Column, titles), *cost]


def _row(ev: Evaluation, name: str, threshold: float | None, c: Counts | None) -> list[Cell]:
    cost = ev.settings.cost_metric
    if c is None:
        return [Cell(name), Cell("none does", tone="muted"), *[Cell()] * (6 + bool(cost))]
    metrics = (recall, specificity, precision, f1, *filter(None, [cost]))
    return [
        Cell(name),
        Cell("" if threshold is None else exact(threshold)),
        count_cell(c.fn),
        count_cell(c.fp),
        *(
            Cell(figure(metric(c), metric), sort=sort_key(metric(c)), low_is_bad=metric != cost)
            for metric in metrics
        ),
    ]


def _spread(curve: Sequence[tuple[float, Counts]]) -> list[tuple[float, Counts]]:
    """Every threshold if they are few, else one for each tenth of the rows."""
    if len(curve) <= _STEPS + 2:
        return list(curve)
    by_tenth = {min(int(selection_rate(c) * _STEPS), _STEPS): (at, c) for at, c in curve}
    return [point for tenth, point in by_tenth.items() if 0 < tenth < _STEPS]
