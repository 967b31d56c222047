"""Findings about the threshold."""

from collections.abc import Iterator

from confusion._base.text import amount, decimal, exact, percent
from confusion._metrics.ranking import roc_auc
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import with_interval
from confusion._result.records import Finding, finding

_WORTH_MOVING = 0.05  # the share of the cost that another threshold must save


def reversed_score(ev: Evaluation) -> Iterator[Finding]:
    if ev.scores and ev.positive is not None and ev.scores.roc_auc.high < 0.5:
        yield finding(
            "reversed_score",
            f"The score runs the wrong way: it is lower for {ev._phrases.label(ev.positive)}.",
            f"ROC AUC is {with_interval(ev.scores.roc_auc, roc_auc)}, where guessing gives 0.5. "
            "Check that --positive names the class that a high score stands for.",
        )


def cheaper_threshold(ev: Evaluation) -> Iterator[Finding]:
    cost, scores = ev.settings._cost, ev.overall.scores
    if not (cost and scores and ev.scores) or ev.scores.cheapest_threshold is None:
        return
    matrix = ev.overall._counts.get("matrix") or scores.matrix
    now, there = matrix._counts(scores.positive), scores.counts(ev.scores.cheapest_threshold)
    if cost(there) < (1 - _WORTH_MOVING) * cost(now):
        yield finding(
            "cheaper_threshold",
            f"A threshold of {exact(scores._shortest(ev.scores.cheapest_threshold))} would cost "
            f"{percent(1 - cost(there) / cost(now), 0)} less on these rows:",
            f"{decimal(cost(there))} a row against {decimal(cost(now))}, with {amount(there.fn)} "
            f"missed in place of {amount(now.fn)}. Confirm it on other rows.",
        )
