"""Calibration, top-k accuracy, each class's AUC, and accuracy with doubtful rows set aside."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from confusion._base.text import decimal, percent
from confusion._metrics.probabilities import calibration_error, top_k_accuracy
from confusion._metrics.rates import recall
from confusion._result.calibration import Calibration, CalibrationBin, SelectiveAccuracy
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import Scale, capital, points, span
from confusion._result.summary import level_text, repeats_another
from confusion._stats.estimate import Estimate
from confusion.report._charts.lines import QUARTER_TICKS, UNIT_FRAME, Chart, Frame
from confusion.report._sections.class_aucs import rankings_table
from confusion.report._table import Cell, Column, RowLimits, Table, value_cell

_TOP_KS = (1, 2, 3, 5, 10)


@dataclass(frozen=True)
class ProbabilitiesView:
    figures: Table
    charts: Sequence[Chart]
    tables: Sequence[Table]


def probabilities_view(ev: Evaluation, limits: RowLimits) -> ProbabilitiesView | None:
    calibration = ev.calibration
    if not calibration:
        return None
    return ProbabilitiesView(
        _figures_table(ev, calibration),
        [_reliability_chart(ev, calibration), *_selective_chart(calibration.selective)],
        [
            _bins_table(ev, calibration),
            *_class_bins_table(ev, calibration),
            *_selective_table(ev, calibration.selective),
            *rankings_table(ev, limits),
        ],
    )


def _figures_table(ev: Evaluation, calibration: Calibration) -> Table:
    rows = [
        *_score_rows(ev, calibration),
        *_slope_and_ratio_rows(ev, calibration),
        *_top_k_rows(ev),
    ]
    value = Column("All rows", weight=1.3, sub=f"{level_text(ev)} interval")
    return Table([Column("Metric", "name", 1.5), value, Column("Meaning", "text", 4)], rows)


def _figure_row(title: str, estimate: Estimate, scale: Scale, meaning: str) -> list[Cell]:
    return [
        Cell(title),
        value_cell(estimate, scale, interval=True),
        Cell(estimate.reason or meaning),
    ]


def _score_rows(ev: Evaluation, calibration: Calibration) -> Iterator[list[Cell]]:
    log_loss, brier = _base_rate_scores(ev)
    against_base_rates = "Lower is better. Always predicting the base rates scores"
    if_calibrated = decimal(calibration.error_if_calibrated)
    meanings = {
        "log_loss": f"{against_base_rates} {decimal(log_loss)}.",
        "brier": f"{against_base_rates} {decimal(brier)}.",
        "calibration_error": f"A calibrated model would score about {if_calibrated} on these rows.",
        "macro(roc_auc)": "Guessing scores 0.5, and a perfect ranking 1.",
    }
    for name, meaning in meanings.items():
        if name in ev.metrics and not repeats_another(ev, name):
            definition = ev.definitions[name]
            yield _figure_row(definition.title, ev.metrics[name], definition, meaning)


def _base_rate_scores(ev: Evaluation) -> tuple[float, float]:
    """The log loss and the Brier score of a model that always predicts the base rates."""
    shares = [size / ev.matrix.total for size in ev.matrix.totals("actual").values() if size]
    log_loss = -sum(share * math.log(share) for share in shares)
    brier = 1 - sum(share * share for share in shares)
    if len(ev.labels) == 2:  # the Brier score of two classes counts only one of them
        brier /= 2
    return log_loss, brier


def _slope_and_ratio_rows(ev: Evaluation, calibration: Calibration) -> Iterator[list[Cell]]:
    if not calibration.slope or not calibration.observed_to_expected or calibration.label is None:
        return
    name = ev.phrases.label(calibration.label)
    yield _figure_row(
        "Calibration slope",
        calibration.slope,
        calibration_error,
        "Ideally 1. Under 1, the probabilities are too extreme; over 1, too moderate.",
    )
    if intercept := ev.metrics.get("calibration_intercept"):
        meaning = "Ideally 0. Over 0, the probabilities are too low on average; under 0, too high."
        yield _figure_row("Calibration intercept", intercept, calibration_error, meaning)
    yield _figure_row(
        "Observed / expected",
        calibration.observed_to_expected,
        calibration_error,
        f"Ideally 1. Over 1, {name} is more common than the probabilities say.",
    )


def _top_k_rows(ev: Evaluation) -> Iterator[list[Cell]]:
    losses = ev.overall.kinds.get("losses")
    if not losses or len(ev.labels) <= 2:
        return
    for k in _TOP_KS:
        if k < len(ev.labels):
            metric = top_k_accuracy(k)
            estimate = ev.metrics.get(metric.name) or ev.settings.estimator.estimate(metric, losses)
            yield _figure_row(metric.title, estimate, metric, "")


def _axis_names(ev: Evaluation, calibration: Calibration) -> tuple[str, str]:
    """What to call the predicted probability, and the observed share."""
    if calibration.label is None:
        return "confidence", "share right"
    name = ev.phrases.label(calibration.label)
    return f"probability of {name}", f"share that is {name}"


def _reliability_chart(ev: Evaluation, calibration: Calibration) -> Chart:
    predicted, observed = _axis_names(ev, calibration)
    intervals = [
        UNIT_FRAME.line(
            [(bin_.probability, bin_.observed.low), (bin_.probability, bin_.observed.high)]
        )
        for bin_ in calibration.bins
    ]
    places = {
        bin_: UNIT_FRAME.place(bin_.probability, bin_.observed.value) for bin_ in calibration.bins
    }
    return Chart(
        title="Calibration",
        caption=f"The {observed} (up) against the {predicted} (across), with {level_text(ev)} "
        "intervals. A calibrated model lies on the dashed line. Rings mark significant "
        "differences.",
        frame=UNIT_FRAME,
        x_ticks=UNIT_FRAME.x_ticks(QUARTER_TICKS),
        y_ticks=UNIT_FRAME.y_ticks(QUARTER_TICKS),
        lines=intervals,
        guides=[UNIT_FRAME.line([(0, 0), (1, 1)])],
        dots=[place for bin_, place in places.items() if not bin_.significant],
        rings=[place for bin_, place in places.items() if bin_.significant],
    )


def _selective_chart(cuts: Sequence[SelectiveAccuracy]) -> Iterator[Chart]:
    if len(cuts) < 2:
        return
    # The axes end on a whole tenth of accuracy, and on a whole fifth of the rows.
    y_min = min(math.floor(10 * min(cut.accuracy.low for cut in cuts)) / 10, 0.9)
    x_max = min(math.ceil(5 * cuts[-1].set_aside) / 5, 1)
    frame = Frame((0, x_max), (y_min, 1), UNIT_FRAME.height)
    band = [(cut.set_aside, cut.accuracy.low) for cut in cuts]
    band += [(cut.set_aside, cut.accuracy.high) for cut in reversed(cuts)]
    curve = [(cut.set_aside, cut.accuracy.value) for cut in cuts]
    yield Chart(
        title="If doubtful rows go to a person",
        caption="The accuracy on the rest (up) against the share of least confident rows that is "
        "set aside (across).",
        frame=frame,
        x_ticks=frame.x_ticks((x_max * i / 4, percent(x_max * i / 4, 0)) for i in range(5)),
        y_ticks=frame.y_ticks((y, percent(y, 0)) for y in (y_min, (y_min + 1) / 2, 1)),
        lines=[frame.line(curve)],
        bands=[frame.line(band)],
        dots=[frame.place(*point) for point in curve],
    )


def _bins_table(ev: Evaluation, calibration: Calibration) -> Table:
    predicted, observed = map(capital, _axis_names(ev, calibration))

    def row(bin_: CalibrationBin) -> list[Cell]:
        tone = "bad" if bin_.significant else ""
        gap = points(bin_.observed.value - bin_.probability, recall, signed=True)
        return [
            Cell("All rows" if bin_ is calibration.overall else _range_text(bin_)),
            *_bin_cells(bin_, tone),
            Cell(f"{gap}*" if bin_.significant else gap, tone=tone),
        ]

    titles = ("Mean predicted", observed, f"{level_text(ev)} interval", "Count", "Gap, in points")
    return Table(
        [Column(predicted, "name"), *map(Column, titles)],
        list(map(row, (*calibration.bins, calibration.overall))),
        "Predicted against observed",
        notes=["* Statistically significant, after adjusting for the number of bins."],
    )


def _range_text(bin_: CalibrationBin) -> str:
    return f"{bin_.low:.0%} to {bin_.high:.0%}"


def _bin_cells(bin_: CalibrationBin, tone: str) -> list[Cell]:
    """The mean probability, the observed share, its interval, and the counts behind it."""
    return [
        Cell(percent(bin_.probability)),
        Cell(percent(bin_.observed.value), tone=tone),
        Cell(span(bin_.observed, recall), tone="muted"),
        Cell(str(bin_.support), tone="muted"),
    ]


def _class_bins_table(ev: Evaluation, calibration: Calibration) -> Iterator[Table]:
    rows = [
        [Cell(ev.phrases.name(bin_.label)), Cell(_range_text(bin_)), *_bin_cells(bin_, "bad")]
        for bin_ in calibration.classes
    ]
    titles = ("Its probability", "Mean predicted", "Observed share", f"{level_text(ev)} interval")
    if rows:
        yield Table(
            [Column("Class", "name"), *map(Column, titles), Column("Count")],
            rows,
            "Where a class's own probability is off",
            notes=[
                "Each class's probabilities were checked in ten bins. These are the widest gaps "
                "that are statistically significant, after adjusting for the number of bins."
            ],
        )


def _selective_table(ev: Evaluation, cuts: Sequence[SelectiveAccuracy]) -> Iterator[Table]:
    if len(cuts) < 2:
        return
    rows = [
        [
            Cell(percent(cut.set_aside)),
            Cell(_confidence_text(cut.confidence) if cut.set_aside else ""),
            Cell(percent(cut.accuracy.value)),
            Cell(span(cut.accuracy, recall), tone="muted"),
            Cell(str(cut.support), tone="muted"),
        ]
        for cut in cuts
    ]
    titles = (
        "With confidence under",
        "Accuracy of the rest",
        f"{level_text(ev)} interval",
        "Count",
    )
    lead = []
    if ev.reading.probabilities and (ev.reading.predicted or ev.reading.threshold is not None):
        lead = ["Here the answer is the likeliest class, which may not be the prediction above."]
    yield Table(
        [Column("Rows set aside", "name"), *map(Column, titles)],
        rows,
        "Setting the least confident rows aside",
        lead=lead,
        notes=["Check a cut-off on new data before relying on it."],
    )


def _confidence_text(confidence: float) -> str:
    """Cut off after three decimals, or after seven from 0.99 up."""
    length = 5 if confidence < 0.99 else 9
    return f"{confidence:.7g}"[:length]
