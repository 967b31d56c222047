"""Calibration, the ranks, each class's AUC, and what setting doubtful rows aside is worth."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from confusion._base.text import decimal, percent
from confusion._metrics.probabilities import calibration_error, top_k_accuracy
from confusion._metrics.rates import recall
from confusion._result.calibration import Calibration, CalibrationBin
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import Scale, capital, points, span
from confusion._result.summary import level_text
from confusion._stats.estimate import Estimate
from confusion.report._charts.lines import Chart, Frame
from confusion.report._sections.class_aucs import rankings_table
from confusion.report._table import Cell, Column, RowLimits, Table, value_cell

_FRAME = Frame((0, 1), (0, 1), 190)
_TICKS = [(share, percent(share, 0)) for share in (0, 0.25, 0.5, 0.75, 1)]
_TOPS = (1, 2, 3, 5, 10)


@dataclass(frozen=True)
class ProbabilitiesView:
    figures: Table
    charts: Sequence[Chart]
    tables: Sequence[Table]


def probabilities_view(ev: Evaluation, room: RowLimits) -> ProbabilitiesView | None:
    if not (found := ev.calibration):
        return None
    return ProbabilitiesView(
        _figures(ev, found),
        [_reliability(ev, found), *_selective_chart(found)],
        [
            _bins(ev, found),
            *_class_bins(ev, found),
            *_selective(ev, found),
            *rankings_table(ev, room),
        ],
    )


def _figures(ev: Evaluation, found: Calibration) -> Table:
    def row(title: str, estimate: Estimate, scale: Scale, says: str) -> list[Cell]:
        return [
            Cell(title),
            value_cell(estimate, scale, interval=True),
            Cell(estimate.reason or says),
        ]

    chance = (
        f"A calibrated model would score about {decimal(found.error_if_calibrated)} on these rows."
    )
    says = {
        "log_loss": "Lower is better."
        + _guessing(ev, lambda shares: -sum(p * math.log(p) for p in shares)),
        "brier": "Lower is better."
        + _guessing(
            ev, lambda shares: (1 - sum(p * p for p in shares)) / (1 + (len(ev.labels) == 2))
        ),
        "calibration_error": chance,
        "macro(roc_auc)": "Guessing scores 0.5, and a perfect ranking 1.",
    }
    define = ev.definitions
    rows = [
        row(define[n].title, ev.metrics[n], define[n], says[n]) for n in says if n in ev.metrics
    ]
    if found.slope and found.observed_to_expected and found.label is not None:
        name = ev.phrases.label(found.label)
        rows += [
            row(
                "Calibration slope",
                found.slope,
                calibration_error,
                "1 is right. Under 1, the probabilities are too extreme; over 1, too timid.",
            ),
            row(
                "Observed / expected",
                found.observed_to_expected,
                calibration_error,
                f"1 is right. Over 1, there is more of {name} than the probabilities add up to.",
            ),
        ]
    if losses := ev.overall.kinds.get("losses"):
        for top in (top_k_accuracy(k) for k in _TOPS if k < len(ev.labels) > 2):
            estimate = ev.metrics.get(top.name) or ev.settings.estimator.estimate(top, losses)
            rows.append(row(top.title, estimate, top, ""))
    value = Column("All rows", weight=1.3, sub=f"{level_text(ev)} interval")
    return Table([Column("Metric", "name", 1.5), value, Column("Meaning", "text", 4)], rows)


def _guessing(ev: Evaluation, score: Callable[[Sequence[float]], float]) -> str:
    shares = [n / ev.matrix.total for n in ev.matrix.totals("actual").values() if n]
    return f" Giving every row the classes' shares scores {decimal(score(shares))}."


def _words(ev: Evaluation, found: Calibration) -> tuple[str, str]:
    """What the model said, and what came of it."""
    if found.label is None:
        return "confidence", "share right"
    name = ev.phrases.label(found.label)
    return f"probability of {name}", f"share that is {name}"


def _reliability(ev: Evaluation, found: Calibration) -> Chart:
    said, seen = _words(ev, found)
    places = {each: _FRAME.place(each.probability, each.observed.value) for each in found.bins}
    return Chart(
        title="Reliability",
        caption=f"The {seen} (up) against the {said} (across), with {level_text(ev)} intervals. "
        "A calibrated model lies on the dashed line. Rings are off it by more than chance.",
        frame=_FRAME,
        x_ticks=_FRAME.x_ticks(_TICKS),
        y_ticks=_FRAME.y_ticks(_TICKS),
        lines=[
            _FRAME.line([(b.probability, b.observed.low), (b.probability, b.observed.high)])
            for b in found.bins
        ],
        guides=[_FRAME.line([(0, 0), (1, 1)])],
        dots=[place for each, place in places.items() if not each.significant],
        rings=[place for each, place in places.items() if each.significant],
    )


def _selective_chart(found: Calibration) -> Iterator[Chart]:
    if len(kept := found.selective) < 2:
        return
    floor = min(math.floor(10 * min(each.accuracy.low for each in kept)) / 10, 0.9)
    most = min(math.ceil(5 * kept[-1].set_aside) / 5, 1)
    frame = Frame((0, most), (floor, 1), _FRAME.height)
    ends = [(k.set_aside, k.accuracy.low) for k in kept]
    ends += [(k.set_aside, k.accuracy.high) for k in reversed(kept)]
    points = [(each.set_aside, each.accuracy.value) for each in kept]
    yield Chart(
        title="If doubtful rows go to a person",
        caption="The accuracy on the rest (up) against the share of least confident rows that is "
        "set aside (across).",
        frame=frame,
        x_ticks=frame.x_ticks((most * i / 4, percent(most * i / 4, 0)) for i in range(5)),
        y_ticks=frame.y_ticks((y, percent(y, 0)) for y in (floor, (floor + 1) / 2, 1)),
        lines=[frame.line(points)],
        bands=[frame.line(ends)],
        dots=[frame.place(*point) for point in points],
    )


def _bins(ev: Evaluation, found: Calibration) -> Table:
    said, seen = map(capital, _words(ev, found))

    def row(each: CalibrationBin) -> list[Cell]:
        tone = "bad" if each.significant else ""
        gap = points(each.observed.value - each.probability, recall, signed=True)
        return [
            Cell("All rows" if each is found.overall else f"{each.low:.0%} to {each.high:.0%}"),
            Cell(percent(each.probability)),
            Cell(percent(each.observed.value), tone=tone),
            Cell(span(each.observed, recall), tone="muted"),
            Cell(str(each.support), tone="muted"),
            Cell(gap + ("*" if each.significant else ""), tone=tone),
        ]

    titles = ("On average", seen, f"{level_text(ev)} interval", "Of", "Gap, in points")
    return Table(
        [Column(said, "name"), *map(Column, titles)],
        list(map(row, (*found.bins, found.overall))),
        "What it says, and what comes true",
        notes=["* A gap that chance does not explain, after correction for the number of bins."],
    )


def _class_bins(ev: Evaluation, found: Calibration) -> Iterator[Table]:
    rows = [
        [
            Cell(ev.phrases.name(each.label)),
            Cell(f"{each.low:.0%} to {each.high:.0%}"),
            Cell(percent(each.probability)),
            Cell(percent(each.observed.value), tone="bad"),
            Cell(span(each.observed, recall), tone="muted"),
            Cell(str(each.support), tone="muted"),
        ]
        for each in found.classes
    ]
    titles = ("Its probability", "On average", "Share of that class", f"{level_text(ev)} interval")
    if rows:
        yield Table(
            [Column("Class", "name"), *map(Column, titles), Column("Of")],
            rows,
            "Where a class's own probability is off",
            notes=[
                "Each class's probabilities were checked in ten bins. These are the widest gaps "
                "that chance does not explain, after correction for all the bins."
            ],
        )


def _selective(ev: Evaluation, found: Calibration) -> Iterator[Table]:
    rows = [
        [
            Cell(percent(each.set_aside)),
            Cell(
                f"{each.confidence:.7g}"[: 5 if each.confidence < 0.99 else 9]
                if each.set_aside
                else ""
            ),
            Cell(percent(each.accuracy.value)),
            Cell(span(each.accuracy, recall), tone="muted"),
            Cell(str(each.support), tone="muted"),
        ]
        for each in found.selective
    ]
    titles = ("With confidence under", "Accuracy left", f"{level_text(ev)} interval", "Right")
    own = (
        "Here the answer is the likeliest class, which may not be the prediction above."
        if ev.reading.probabilities and (ev.reading.predicted or ev.reading.threshold is not None)
        else ""
    )
    if rows[1:]:
        yield Table(
            [Column("Rows set aside", "name"), *map(Column, titles)],
            rows,
            "Setting the least confident rows aside",
            lead=[own] if own else [],
            notes=["Confirm a cut on other rows before relying on it."],
        )
