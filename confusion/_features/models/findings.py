"""Findings that compare the model with the baseline model."""

from collections.abc import Iterator, Sequence

from confusion._base.text import amount, decimal, listing, p_value, percent
from confusion._counts.paired import Triple
from confusion._counts.row_type import RowType
from confusion._metrics.curves import roc_auc
from confusion._result.costs import cost_text, trade_text
from confusion._result.evaluation import Evaluation
from confusion._result.records import Comparison, Finding, Regression, finding

_KINDS = {
    "predicted": "better_than_baseline",
    "baseline": "worse_than_baseline",
    None: "no_clear_difference",
}


def against_baseline(ev: Evaluation) -> Iterator[Finding]:
    comparison = ev.comparison
    if comparison is None or comparison.p_value is None:
        return
    if comparison.decided_by == "cost":
        yield _in_cost(ev, comparison)
        return
    headline = {
        "predicted": "The model is right more often than the baseline model.",
        "baseline": "The model is right less often than the baseline model.",
        None: "There is no clear difference in accuracy from the baseline model.",
    }[comparison.winner]
    yield finding(
        _KINDS[comparison.winner],
        headline,
        f"{disagreements(ev, comparison)} (McNemar's test, {p_value(comparison.p_value)}).",
    )


def disagreements(ev: Evaluation, comparison: Comparison) -> str:
    return (
        f"On {ev.phrases.rows(comparison.only_predicted_right or 0)} the model is right and the "
        f"baseline model is wrong, and on {amount(comparison.only_baseline_right or 0)} it is the "
        "other way round"
    )


def _in_cost(ev: Evaluation, comparison: Comparison) -> Finding:
    cost, both_models = ev.settings.cost_metric, ev.overall.both_models
    assert cost is not None
    assert both_models is not None
    assert ev.positive is not None
    new = both_models.predicted.against_rest(ev.positive)
    old = both_models.baseline.against_rest(ev.positive)
    if comparison.winner is None:
        headline = "There is no clear difference in cost from the baseline model."
    else:
        share = f"{percent(abs(cost(new) / cost(old) - 1), 0)} " if cost(old) else ""
        way = "less" if comparison.winner == "predicted" else "more"
        headline = f"The model costs {share}{way} than the baseline model."
    detail = (
        f"It costs {cost_text(cost(new))} per row, against {cost_text(cost(old))}. It has "
        f"{trade_text(new, old)}."
    )
    return finding(_KINDS[comparison.winner], headline, detail if ev.rows.counted else "")


def regressions(ev: Evaluation) -> Iterator[Finding]:
    if ev.comparison and ev.comparison.decided_by == "accuracy":
        yield from _worse_somewhere(ev, ev.comparison.regressions)


def price_of_a_saving(ev: Evaluation) -> Iterator[Finding]:
    """With costs, more errors of the cheap type may be the aim. So only misses in a group count."""
    if ev.comparison and ev.comparison.decided_by == "cost":
        places = [r for r in ev.comparison.regressions if r.by and r.label == ev.positive]
        yield from _worse_somewhere(ev, places)


def _worse_somewhere(ev: Evaluation, places: Sequence[Regression]) -> Iterator[Finding]:
    if not places:
        return
    worst, *rest = places
    title, before, now = before_and_now(ev, worst)
    detail = (
        f"{title} there is {percent(now)}, against {percent(before)} for the baseline model "
        f"({ev.phrases.rows(worst.total)}; adjusted {p_value(worst.p_value)})."
    )
    if rest:
        detail += f" The model is also worse on {listing(map(ev.phrases.where, rest), most=2)}."
    headline = f"The model is worse than the baseline model on {ev.phrases.where(worst)}."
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
    headline = "There is no clear difference in ROC AUC from the baseline model."
    if gain.excludes_zero:
        headline = f"ROC AUC is {'higher' if gain.low > 0 else 'lower'} than the baseline model's."
    yield finding(
        "auc_difference",
        headline,
        f"It is {decimal(ev.metrics[roc_auc.name].value)} against "
        f"{decimal(comparison.baseline_metrics[roc_auc.name].value)}, a difference of "
        f"{ev.phrases.difference(gain, roc_auc, signed=True)}. DeLong's test gives "
        f"{p_value(comparison.roc_auc_p_value)}.",
    )
