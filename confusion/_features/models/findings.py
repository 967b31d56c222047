"""Findings that compare the model with the baseline model."""

from collections.abc import Iterator

from confusion._base.text import amount, decimal, listing, p_value, percent
from confusion._counts.row_type import RowType
from confusion._metrics.curves import roc_auc
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import gap_with_interval
from confusion._result.records import Finding, Regression, finding


def against_baseline(ev: Evaluation) -> Iterator[Finding]:
    if not (comparison := ev.comparison) or comparison.p_value is None:
        return
    kind, headline = {
        "predicted": ("better_than_baseline", "The model is right more often than the baseline."),
        "baseline": ("worse_than_baseline", "The model is right less often than the baseline."),
        None: (
            "no_clear_difference",
            "There is no clear difference from the baseline in accuracy.",
        ),
    }[comparison.winner]
    yield finding(
        kind,
        headline,
        f"It alone is right on {ev.phrases.rows(comparison.only_predicted_right or 0)}, and the "
        f"baseline alone on {amount(comparison.only_baseline_right or 0)} "
        f"({p_value(comparison.p_value)}).",
    )


def regressions(ev: Evaluation) -> Iterator[Finding]:
    if not (ev.comparison and ev.comparison.regressions):
        return
    worst, *rest = ev.comparison.regressions
    title, before, now = before_and_now(ev, worst)
    also = listing(map(ev.phrases.where, rest), most=2)
    yield finding(
        "regression",
        f"The model is worse than the baseline on {ev.phrases.where(worst)}.",
        f"{title} there falls from {percent(before)} to {percent(now)}, on "
        f"{ev.phrases.rows(worst.total)} ({p_value(worst.p_value)} after correction)."
        + (f" It is also worse on {also}." if rest else ""),
    )


def before_and_now(ev: Evaluation, place: Regression) -> tuple[str, float, float]:
    """The name for the share of its rows that is right; the baseline's share, and the model's."""
    sample = ev.slice_at(place.by, place.key)
    assert sample is not None
    assert sample.both_models is not None
    both = sample.both_models
    cells = both.of_rows.tallies if place.label is None else both.by_class[place.label]
    before, now = (cells.total(lambda k, i=i: k[0] == k[i]).weight / place.total for i in (2, 1))  # type: ignore[misc]
    if ev.row_type is RowType.SEVERAL_LABELS:
        return "Subset accuracy" if place.label is None else "The label's accuracy", before, now
    return "Accuracy" if place.label is None else "Recall", before, now


def auc_difference(ev: Evaluation) -> Iterator[Finding]:
    if not (found := ev.comparison) or found.roc_auc_p_value is None:
        return
    gain, name = found.differences["roc_auc"], "roc_auc"
    headline = "There is no clear difference from the baseline in ROC AUC:"
    if gain.excludes_zero:
        headline = f"The scores rank {'better' if gain.low > 0 else 'worse'} than the baseline's:"
    yield finding(
        "auc_difference",
        headline,
        f"AUC is {decimal(ev.metrics[name].value)} against "
        f"{decimal(found.baseline_metrics[name].value)}, a difference of "
        f"{gap_with_interval(gain, roc_auc, signed=True)}; {p_value(found.roc_auc_p_value)}.",
    )
