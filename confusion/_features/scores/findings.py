"""Findings about the threshold."""

from collections.abc import Iterator

from confusion._base.text import amount, decimal, exact, listing, percent
from confusion._counts.counts import Counts
from confusion._counts.matrix import Matrix
from confusion._counts.scores import Scores
from confusion._metrics.composite import in_sentence
from confusion._metrics.curves import roc_auc
from confusion._metrics.rates import recall, specificity
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import figure, with_interval
from confusion._result.records import Choice, Finding, finding

_CONFIRM = "Confirm it on other rows."
_WORTH_MOVING = 0.05  # the share of the cost that another threshold must save


def reversed_score(ev: Evaluation) -> Iterator[Finding]:
    if ev.scores and ev.positive is not None and ev.scores.roc_auc.high < 0.5:
        yield finding(
            "reversed_score",
            f"The score runs the wrong way: it is lower for {ev.phrases.label(ev.positive)}.",
            f"ROC AUC is {with_interval(ev.scores.roc_auc, roc_auc)}, where guessing gives 0.5. "
            "Check that --positive names the class that a high score stands for.",
        )


def _cheapest(ev: Evaluation) -> Iterator[Finding]:
    """A finding on what the cheapest threshold would save, where errors have costs."""
    cost = ev.settings.cost_metric
    scores = ev.overall.scores
    if not (cost and scores and ev.scores) or ev.scores.cheapest_threshold is None:
        return
    now = _counts_in_use(ev, scores)
    cheapest = scores.counts(ev.scores.cheapest_threshold)
    threshold = exact(scores.shortest_threshold(ev.scores.cheapest_threshold))
    costs = f"{decimal(cost(cheapest))} a row against {decimal(cost(now))}"
    if cost(cheapest) < (1 - _WORTH_MOVING) * cost(now):
        saving = percent(1 - cost(cheapest) / cost(now), 0)
        yield finding(
            "cheaper_threshold",
            f"A threshold of {threshold} would cost {saving} less on these rows:",
            f"{costs}, with {amount(cheapest.fn)} missed in place of {amount(now.fn)}. {_CONFIRM}",
        )
    elif not ev.settings.keep:
        yield finding(
            "chosen_threshold",
            f"The cheapest threshold, {threshold}, saves little or nothing:",
            f"{costs}.",
        )


def _counts_in_use(ev: Evaluation, scores: Scores) -> Counts:
    """The counts of the predictions as they are now, to set another threshold against."""
    matrix: Matrix = ev.overall.kinds.get("matrix") or scores.matrix
    return matrix.against_rest(scores.positive)


def chosen_threshold(ev: Evaluation) -> Iterator[Finding]:
    """Findings on the best threshold for a goal that the user named: costs, or limits to keep."""
    yield from _cheapest(ev)
    scores = ev.overall.scores
    if not (ev.settings.keep and ev.scores and scores):
        return
    choice = ev.scores.choices[-1]  # the one that keeps the limits
    if choice.threshold is None:
        yield finding(
            "chosen_threshold", f"No threshold keeps {kept(ev, choice)}.", "Ease a limit."
        )
        return
    now = _counts_in_use(ev, scores)
    chosen = scores.counts(choice.threshold)
    yield finding(
        "chosen_threshold",
        f"A threshold of {exact(scores.shortest_threshold(choice.threshold))} "
        f"keeps {kept(ev, choice)}:",
        f"recall {percent(recall(chosen))} and specificity {percent(specificity(chosen))}, against "
        f"{percent(recall(now))} and {percent(specificity(now))} now. {_CONFIRM}",
    )


def kept(ev: Evaluation, choice: Choice) -> str:
    """The limits that a choice keeps, such as "recall at 95.0% or better"."""
    limits = []
    for name, limit in choice.keep.items():
        definition = ev.definitions[name]
        limits.append(f"{in_sentence(definition.title)} at {figure(limit, definition)} or better")
    return listing(limits)
