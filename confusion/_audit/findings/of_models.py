"""Findings that compare the model with another model, another threshold or its own past."""

from collections.abc import Iterator

from confusion._audit.evaluation import Evaluation
from confusion._audit.phrases import capital, figure, gap_with_interval
from confusion._audit.records import Finding, finding
from confusion._counts.text import amount, decimal, exact, listing, p_value, percent, plural
from confusion._metrics.averages import in_sentence

_WORTH_MOVING = 0.05  # the share of the cost that another threshold must save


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


def cheaper_threshold(ev: Evaluation) -> Iterator[Finding]:
    cost, scores = ev.settings._cost, ev.overall.scores
    if not (cost and scores and ev.scores) or ev.scores.cheapest_threshold is None:
        return
    now, there = ev.matrix._counts(scores.positive), scores.counts(ev.scores.cheapest_threshold)
    if cost(there) < (1 - _WORTH_MOVING) * cost(now):
        yield finding(
            "cheaper_threshold",
            f"A threshold of {exact(scores._shortest(ev.scores.cheapest_threshold))} would cost "
            f"{percent(1 - cost(there) / cost(now), 0)} less on these rows:",
            f"{decimal(cost(there))} a row against {decimal(cost(now))}, with {amount(there.fn)} "
            f"missed in place of {amount(now.fn)}. Confirm it on other rows.",
        )


def changed(ev: Evaluation) -> Iterator[Finding]:
    if not ev.trend:
        return
    moved = [c for c in ev.trend.changes if c.difference.low > 0 or c.difference.high < 0]
    if not moved:
        return
    change = max(moved, key=lambda each: abs(each.difference.value))
    metric = ev.definitions[change.metric]
    also = [in_sentence(ev.definitions[c.metric].title) for c in moved if c is not change]
    yield finding(
        "changed",
        f"{capital(metric.title)} has {'risen' if change.difference.value > 0 else 'fallen'} since "
        f"the baseline of {plural(len(ev.trend.baseline_dates), 'run')}:",
        f"from {figure(change.baseline.value, metric)} to "
        f"{figure(ev.metrics[change.metric].value, metric)}, a change of "
        f"{gap_with_interval(change.difference, metric, signed=True)}."
        + (f" {capital(listing(also))} moved too." if also else ""),
    )
