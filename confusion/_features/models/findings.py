"""Findings that compare the model with the baseline model."""

from collections.abc import Iterator

from confusion._base.text import amount, decimal, listing, p_value, percent
from confusion._counts.paired import Triple
from confusion._counts.row_type import RowType
from confusion._metrics.curves import roc_auc
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import gap_with_interval
from confusion._result.records import Finding, Regression, finding


def against_baseline(ev: Evaluation) -> Iterator[Finding]:
    comparison = ev.comparison
    if comparison is None or comparison.p_value is None:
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
    detail = (
        f"{title} there falls from {percent(before)} to {percent(now)}, on "
        f"{ev.phrases.rows(worst.total)} ({p_value(worst.p_value)} after correction)."
    )
    if rest:
        detail += f" It is also worse on {listing(map(ev.phrases.where, rest), most=2)}."
    headline = f"The model is worse than the baseline on {ev.phrases.where(worst)}."
    yield finding("regression", headline, detail)


def before_and_now(ev: Evaluation, place: Regression) -> tuple[str, float, float]:
    """The share of a place's rows that is right: its title, the baseline's, and the model's."""
    sample = ev.slice_at(place.by, place.key)
    assert sample is not None
    both_models = sample.both_models
    assert both_models is not None
    has_several_labels = ev.row_type is RowType.SEVERAL_LABELS
    if place.label is None:
        cells = both_models.of_rows.tallies
        title = "Subset accuracy" if has_several_labels else "Accuracy"
    else:
        cells = both_models.by_class[place.label]
        title = "The label's accuracy" if has_several_labels else "Recall"
    before = cells.total(_baseline_is_right).weight / place.total
    now = cells.total(_model_is_right).weight / place.total
    return title, before, now


def _model_is_right(triple: Triple) -> bool:
    actual, predicted, _ = triple
    return actual == predicted


def _baseline_is_right(triple: Triple) -> bool:
    actual, _, baseline = triple
    return actual == baseline


def auc_difference(ev: Evaluation) -> Iterator[Finding]:
    comparison = ev.comparison
    if comparison is None or comparison.roc_auc_p_value is None:
        return
    gain = comparison.differences[roc_auc.name]
    headline = "There is no clear difference from the baseline in ROC AUC:"
    if gain.excludes_zero:
        headline = f"The scores rank {'better' if gain.low > 0 else 'worse'} than the baseline's:"
    yield finding(
        "auc_difference",
        headline,
        f"AUC is {decimal(ev.metrics[roc_auc.name].value)} against "
        f"{decimal(comparison.baseline_metrics[roc_auc.name].value)}, a difference of "
        f"{gap_with_interval(gain, roc_auc, signed=True)}; {p_value(comparison.roc_auc_p_value)}.",
    )
