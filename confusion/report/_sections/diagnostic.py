"""The positive class as a diagnostic test, under the names that medicine uses."""

from confusion._base.text import amount
from confusion._metrics.catalogue import lookup
from confusion._metrics.diagnostic import AT_PREVALENCE
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, span
from confusion._result.summary import level_text
from confusion._stats.support import support
from confusion.report._table import Cell, Column, RowLimits, Table, value_cell

_TITLES_AND_MEANINGS = {
    "recall": ("Sensitivity (recall)", "Share of actual positives that are found"),
    "specificity": ("Specificity", "Share of actual negatives correctly called negative"),
    "precision": ("PPV (precision)", "Share of positive predictions that are right"),
    "negative_predictive_value": ("NPV", "Share of negative predictions that are right"),
    "prevalence": ("Observed prevalence", "Share that is positive. PPV and NPV depend on it"),
    "positive_likelihood_ratio": (
        "Likelihood ratio +",
        "A positive result multiplies the odds by this",
    ),
    "negative_likelihood_ratio": (
        "Likelihood ratio −",
        "A negative result multiplies the odds by this",
    ),
}


def diagnostic_tables(ev: Evaluation, limits: RowLimits) -> list[Table]:
    if ev.positive is None or not ev.rows.counted:
        return []
    counts = ev.matrix.against_rest(ev.positive)

    def row(metric: Metric, title: str, meaning: str) -> list[Cell]:
        # A result stored in version 1 may lack the metric, though it has the counts for it.
        estimate = ev.metrics.get(metric.name) or ev.settings.estimator.estimate(metric, counts)
        fraction = support(metric, counts)
        return [
            Cell(title),
            value_cell(estimate, metric),
            Cell(span(estimate, metric) if estimate.defined else "", tone="muted"),
            Cell("" if fraction.part is None else str(fraction), tone="muted"),
            Cell(capital(estimate.reason or meaning)),
        ]

    at_prevalence = [lookup(name) for name in ev.metrics if name.startswith(AT_PREVALENCE)]
    rows = [row(lookup(name), *words) for name, words in _TITLES_AND_MEANINGS.items()]
    rows += (
        row(metric, metric.title, "From this sensitivity and specificity")
        for metric in at_prevalence
    )
    columns = [
        Column("Measure", "name", 2.2),
        Column("Value", weight=0.9),
        Column(f"{level_text(ev)} interval", weight=1.8),
        Column("Count", weight=1.5),
        Column("Meaning", "text", 3.7),
    ]
    lead = f"The positive class is {ev.phrases.label(ev.positive)}."
    if not (ev.rows.excluded or ev.sampling):
        lead += f" No row was left out of the {amount(ev.rows.counted)} that were read."
    return [Table(columns, rows, lead=[lead])]
