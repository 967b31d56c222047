"""Findings about the threshold."""

from collections.abc import Iterator
from dataclasses import replace

from confusion._base.text import exact, listing, percent
from confusion._counts.counts import Counts
from confusion._counts.matrix import Matrix
from confusion._counts.scores import Scores
from confusion._features.scores.thresholds import Threshold, candidates, choose
from confusion._metrics.arithmetic import predicted_positives
from confusion._metrics.composite import in_sentence
from confusion._metrics.curves import roc_auc
from confusion._metrics.rates import recall, specificity
from confusion._result.costs import cost_text, trade_text
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, figure
from confusion._result.records import Choice, Finding, finding

_CONFIRM = "It was chosen on the same data, so it may do worse on new data."
_WORTH_MOVING = 0.05  # the share of the cost that another threshold must save


def reversed_score(ev: Evaluation) -> Iterator[Finding]:
    if ev.scores and ev.positive is not None and ev.scores.roc_auc.high < 0.5:
        yield finding(
            "reversed_score",
            "The score runs the wrong way: it is "
            f"{'higher' if ev.reading.reverse_score else 'lower'} "
            f"for {ev.phrases.label(ev.positive)}.",
            f"ROC AUC is {ev.phrases.with_interval(ev.scores.roc_auc, roc_auc)}, where guessing "
            "gives 0.5. Check --positive, and that --reverse-score is given just if a low score "
            "stands for that class.",
        )


def counts_at(ev: Evaluation, scores: Scores, threshold: float) -> Counts:
    """The counts at a threshold on the user's scale, as all thresholds here are."""
    return scores.counts(ev.reading.oriented(threshold))


def threshold_text(ev: Evaluation, scores: Scores, threshold: float) -> str:
    """A threshold as a number; or in words, where it lies beyond every score."""
    counts = counts_at(ev, scores, threshold)
    if not predicted_positives(counts):
        return "flag nothing"
    if not counts.fn + counts.tn:
        return "flag every row"
    oriented = ev.reading.oriented
    return exact(oriented(scores.shortest_threshold(oriented(threshold))))


def _setting(ev: Evaluation, scores: Scores, threshold: float) -> str:
    """A threshold as the subject of a sentence."""
    text = threshold_text(ev, scores, threshold)
    return text.replace("flag", "flagging") if text.startswith("flag") else f"a threshold of {text}"


def _cheapest(ev: Evaluation) -> Iterator[Finding]:
    """A finding on what the cheapest threshold would save, where errors have costs."""
    cost = ev.settings.cost_metric
    scores = ev.overall.scores
    if not (cost and scores and ev.scores) or ev.scores.cheapest_threshold is None:
        return
    now = _counts_in_use(ev, scores)
    cheapest = counts_at(ev, scores, ev.scores.cheapest_threshold)
    setting = _setting(ev, scores, ev.scores.cheapest_threshold)
    costs = f"{cost_text(cost(cheapest))} per row, against {cost_text(cost(now))} now"
    if cost(cheapest) < (1 - _WORTH_MOVING) * cost(now):
        saving = percent(1 - cost(cheapest) / cost(now), 0)
        yield finding(
            "cheaper_threshold",
            f"{capital(setting)} would cost {saving} less.",
            f"It costs {costs}, with {trade_text(cheapest, now)}. {_CONFIRM}",
        )
    elif not ev.settings.keep:
        yield finding(
            "chosen_threshold",
            "Another threshold would save little or nothing.",
            f"The cheapest choice, {setting}, costs {costs}.",
        )


def cheapest_of_baseline(ev: Evaluation) -> Threshold | None:
    cost, scores = ev.settings.cost_metric, ev.overall.kinds.get("baseline_scores")
    best = choose(cost, candidates(scores), {}) if cost and scores else None
    return best and replace(best, threshold=ev.reading.oriented(best.threshold))


def both_at_their_cheapest(ev: Evaluation) -> Iterator[Finding]:
    """A model can lose only for being cut in the wrong place, so each gets its best threshold."""
    cost, scores, theirs = ev.settings.cost_metric, ev.overall.scores, cheapest_of_baseline(ev)
    if not (cost and scores and theirs and ev.scores) or ev.scores.cheapest_threshold is None:
        return
    ours = ev.scores.cheapest_threshold
    their_setting = _setting(ev, ev.overall.kinds["baseline_scores"], theirs.threshold)
    yield finding(
        "cheapest_thresholds",
        "At its cheapest threshold the model costs "
        f"{cost_text(cost(counts_at(ev, scores, ours)))} per "
        f"row, and the baseline model at its own costs {cost_text(theirs.value)}.",
        f"For the model that is {_setting(ev, scores, ours)}, and for the baseline model "
        f"{their_setting}. Both were chosen on this data, so the difference is not tested.",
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
            "chosen_threshold",
            f"No threshold keeps {limits_text(ev, choice)}.",
            "Ask for less with --keep.",
        )
        return
    now = _counts_in_use(ev, scores)
    chosen = counts_at(ev, scores, choice.threshold)
    yield finding(
        "chosen_threshold",
        f"{capital(_setting(ev, scores, choice.threshold))} keeps {limits_text(ev, choice)}.",
        f"It gives recall {percent(recall(chosen))} and specificity "
        f"{percent(specificity(chosen))}, against {percent(recall(now))} and "
        f"{percent(specificity(now))} now: {trade_text(chosen, now)}. {_CONFIRM}",
    )


def limits_text(ev: Evaluation, choice: Choice) -> str:
    """The limits that a choice keeps, such as "recall at 95.0% or better"."""
    limits = []
    for name, limit in choice.keep.items():
        definition = ev.definitions[name]
        limits.append(f"{in_sentence(definition.title)} at {figure(limit, definition)} or better")
    return listing(limits)
