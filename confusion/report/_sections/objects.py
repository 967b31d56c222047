"""Matched objects: the kinds of error, recall by size, and the best threshold."""

from collections.abc import Mapping

from confusion._base.text import amount, decimal, exact, percent
from confusion._counts.matches import MatchOutcome
from confusion._metrics.rates import recall
from confusion._result.evaluation import Evaluation
from confusion._result.matching import Matching
from confusion._result.phrases import capital
from confusion._result.summary import level_text
from confusion.report._table import Cell, Column, RowLimits, Table, dot_cell, value_cell

_MEANINGS: Mapping[str, str] = {
    MatchOutcome.WRONG_TYPE: "Both ends are right, and the label is not",
    MatchOutcome.WRONG_BOUNDARY: "The spans overlap, but have other ends",
    MatchOutcome.WRONG_CLASS: "The place is right, and the class is not",
    MatchOutcome.POOR_OVERLAP: "The class is right, but the IoU is too low, though 0.1 or more",
    MatchOutcome.DUPLICATE: "A surer box had already found that object",
    MatchOutcome.MISSED: "No prediction is left to stand for the object",
    MatchOutcome.SPURIOUS: "No true object is left for the prediction to stand for",
}
# The table of classes calls every object that is not found missed, for whatever reason.
_TITLES: dict[str, str] = {
    MatchOutcome.MISSED: "Missed entirely",
    MatchOutcome.SPURIOUS: "Entirely spurious",
}
_AREAS = {"small": "under 32 × 32 pixels", "medium": "under 96 × 96", "large": "96 × 96 or more"}


def matching_tables(ev: Evaluation, limits: RowLimits) -> list[Table]:
    if not (ev.matching and ev.rows.counted):
        return []
    tables = [_errors_table(ev.matching)]
    if ev.matching.sizes:
        tables.append(_sizes_table(ev, ev.matching))
    return tables


def _errors_table(matching: Matching) -> Table:
    rows = [
        [
            Cell(_TITLES.get(error.kind, capital(error.kind))),
            Cell(amount(error.true_objects)),
            Cell(amount(error.predictions)),
            Cell(_MEANINGS.get(error.kind, "")),
        ]
        for error in matching.errors
    ]
    columns = [
        Column("Kind", "name", 1.3),
        Column("True objects", sub="not found"),
        Column("Predictions", sub="wrong"),
        Column("Meaning", "text", 3.6),
    ]
    notes = []
    if best := matching.best:
        notes.append(
            f"Micro F1 is highest at a threshold of {exact(best.threshold)}, where it is "
            f"{decimal(best.f1)}, with "
            f"precision {percent(best.precision)} and recall {percent(best.recall)}. This "
            "threshold was "
            "chosen on the same data, so it may do worse on new data."
        )
    return Table(columns, rows, "Kinds of error", notes=notes)


def _sizes_table(ev: Evaluation, matching: Matching) -> Table:
    rows = [
        [
            Cell(capital(row.size), _AREAS.get(row.size, "")),
            value_cell(row.recall, recall, interval=True),
            Cell(str(row.support)),
            dot_cell(row.recall, recall),
        ]
        for row in matching.sizes
    ]
    columns = [
        Column("Area", "name", 1.5),
        Column("Recall", sub=f"{level_text(ev)} interval"),
        Column("Count"),
        Column("", "chart", 1.5, "0 to 100%"),
    ]
    return Table(columns, rows, "Recall by size")
