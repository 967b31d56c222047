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
    cost, scores = ev.settings.cost_metric, ev.overall.scores
    if not (cost and scores and ev.scores) or ev.scores.cheapest_threshold is None:
        return
    now, there = _in_use(ev, scores), scores.counts(ev.scores.cheapest_threshold)
    at = exact(scores.shortest_threshold(ev.scores.cheapest_threshold))
    costs = f"{decimal(cost(there))} a row against {decimal(cost(now))}"
    if cost(there) < (1 - _WORTH_MOVING) * cost(now):
        yield finding(
            "cheaper_threshold",
            f"A threshold of {at} would cost {percent(1 - cost(there) / cost(now), 0)} less on "
            "these rows:",
            f"{costs}, with {amount(there.fn)} missed in place of {amount(now.fn)}. {_CONFIRM}",
        )
    elif not ev.settings.keep:
        yield finding(
            "chosen_threshold",
            f"The cheapest threshold, {at}, saves little or nothing:",
            f"{costs}.",
        )


def _in_use(ev: Evaluation, scores: Scores) -> Counts:
    matrix: Matrix = ev.overall.kinds.get("matrix") or scores.matrix
    return matrix.against_rest(scores.positive)


def chosen_threshold(ev: Evaluation) -> Iterator[Finding]:
    """Only for an aim that the user named: costs, or limits to keep."""
    yield from _cheapest(ev)
    if not (ev.settings.keep and ev.scores and (scores := ev.overall.scores)):
        return
    choice = ev.scores.choices[-1]
    if choice.threshold is None:
        yield finding(
            "chosen_threshold", f"No threshold keeps {kept(ev, choice)}.", "Ease a limit."
        )
        return
    now, there = _in_use(ev, scores), scores.counts(choice.threshold)
    yield finding(
        "chosen_threshold",
        f"A threshold of {exact(scores.shortest_threshold(choice.threshold))} "
        f"keeps {kept(ev, choice)}:",
        f"recall {percent(recall(there))} and specificity {percent(specificity(there))}, against "
        f"{percent(recall(now))} and {percent(specificity(now))} now. {_CONFIRM}",
    )


def kept(ev: Evaluation, choice: Choice) -> str:
    limits = ((ev.definitions[name], limit) for name, limit in choice.keep.items())
    return listing(f"{in_sentence(d.title)} at {figure(limit, d)} or better" for d, limit in limits)
