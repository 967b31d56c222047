"""Findings that compare the model with the baseline model."""

from collections.abc import Iterator

from confusion._base.text import amount, listing, p_value
from confusion._result.evaluation import Evaluation
from confusion._result.records import Finding, finding


def against_baseline(ev: Evaluation) -> Iterator[Finding]:
    if not (comparison := ev.comparison):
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
        f"It alone is right on {ev._phrases.rows(comparison.only_predicted_right)}, and the "
        f"baseline alone on {amount(comparison.only_baseline_right)} "
        f"({p_value(comparison.p_value)}).",
    )


def regressions(ev: Evaluation) -> Iterator[Finding]:
    if not (ev.comparison and ev.comparison.regressions):
        return
    worst, *rest = ev.comparison.regressions
    also = listing(map(ev._phrases.where, rest), most=2)
    yield finding(
        "regression",
        f"The model is worse than the baseline on {ev._phrases.where(worst)}.",
        f"Of {ev._phrases.rows(worst.total)} it loses {amount(worst.only_baseline_right)} and "
        f"gains {amount(worst.only_predicted_right)} ({p_value(worst.p_value)} after correction)."
        + (f" It is also worse on {also}." if rest else ""),
    )
