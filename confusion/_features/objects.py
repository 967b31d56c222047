"""Where objects were matched: how many are missed or spurious, and how do the errors come about?"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from confusion._base.labels import NO_CLASS
from confusion._base.sums import add_up
from confusion._base.text import amount, decimal, exact, listing, percent, plural
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts, counts_of
from confusion._counts.matches import NO_DETECTION, SIZES, MatchOutcome, score_and_hit
from confusion._counts.row_type import RowType
from confusion._counts.scores import DEFAULT_THRESHOLD
from confusion._metrics.averages import macro, micro
from confusion._metrics.overlap import f1
from confusion._metrics.rates import precision, recall
from confusion._result.evaluation import Evaluation
from confusion._result.matching import BestThreshold, ErrorKind, Matching, SizeRecall
from confusion._result.phrases import capital
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.records import Finding, finding
from confusion._result.sample import Sample
from confusion._stats.support import support

_METRICS = tuple(
    average(metric) for average in (micro, macro) for metric in (precision, recall, f1)
)
_OF_SPANS = (MatchOutcome.WRONG_TYPE, MatchOutcome.WRONG_BOUNDARY)
_OF_BOXES = (MatchOutcome.WRONG_CLASS, MatchOutcome.POOR_OVERLAP, MatchOutcome.DUPLICATE)
_WORTH_MOVING = 0.01  # the least gain in F1 for which a threshold is a finding


def _measures(plan: Plan, overall: Sample) -> Measures:
    return Measures(of_slices=_METRICS if overall.row_type is RowType.MATCHED_OBJECT else ())


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    if ev.row_type is not RowType.MATCHED_OBJECT:
        return {}
    return {
        "matching": Matching(errors=_error_kinds(ev), sizes=_by_size(ev), best=_best_threshold(ev))
    }


def _outcome_of_pair(pair: tuple[Any, ...]) -> MatchOutcome:
    """For objects that came matched, where only their two labels are known."""
    actual, predicted = pair
    if NO_CLASS in pair:
        return MatchOutcome.SPURIOUS if actual is NO_CLASS else MatchOutcome.MISSED
    return MatchOutcome.RIGHT if actual == predicted else MatchOutcome.WRONG_CLASS


def _error_kinds(ev: Evaluation) -> tuple[ErrorKind, ...]:
    kinds: Sequence[MatchOutcome] = _OF_BOXES if ev.reading.boxes else _OF_SPANS
    cells: Cells[Any]
    if matches := ev.overall.kinds.get("matches"):
        cells = matches.tallies.regroup(lambda key: (key[0], *key[2:]))
    else:
        kinds = [MatchOutcome.WRONG_CLASS]
        cells = ev.matrix.tallies.regroup(lambda pair: (_outcome_of_pair(pair), *pair))

    def total(kind: str, side: int) -> float:
        return cells.total(lambda key: key[0] == kind and key[side] is not NO_CLASS).weight

    return tuple(
        ErrorKind(str(kind), total(kind, 1), total(kind, 2))
        for kind in (*kinds, MatchOutcome.MISSED, MatchOutcome.SPURIOUS)
    )


def _counts_by_size(ev: Evaluation) -> dict[str, Counts]:
    """The true boxes of each size: those that were found as tp, and the others as fn."""
    matches = ev.overall.kinds.get("matches")
    by_size = matches.tallies.split(lambda key: key[1]) if matches else {}
    return {
        size: counts_of(by_size[size].regroup(lambda key: (True, key[0] == MatchOutcome.RIGHT)))
        for size in SIZES
        if size in by_size
    }


def _by_size(ev: Evaluation) -> tuple[SizeRecall, ...]:
    return tuple(
        SizeRecall(size, ev.settings.estimator.estimate(recall, counts), support(recall, counts))
        for size, counts in _counts_by_size(ev).items()
    )


def _best_threshold(ev: Evaluation) -> BestThreshold | None:
    """Boxes are matched in the order of their scores, so one matching serves every threshold."""
    detections = ev.overall.kinds.get("detections")
    true_boxes = add_up(ev.matrix.totals("actual").values())
    if not (detections and true_boxes):
        return None
    weights = {
        score_and_hit(key): weight
        for (key,), weight in detections.tallies.weights.items()
        if key != NO_DETECTION
    }
    hits = kept = 0.0
    candidates = []
    for score in sorted({score for score, _ in weights}, reverse=True):
        hits += weights.get((score, True), 0)
        kept += weights.get((score, True), 0) + weights.get((score, False), 0)
        candidates.append(
            BestThreshold(score, hits / kept, hits / true_boxes, 2 * hits / (kept + true_boxes))
        )
    return max(candidates, key=lambda candidate: candidate.f1, default=None)


def _errors_of_matching(ev: Evaluation) -> Iterator[Finding]:
    if not ev.matching:
        return
    errors = ev.matching.errors
    not_found = add_up([error.true_objects for error in errors])
    wrong = add_up([error.predictions for error in errors])
    if not (not_found or wrong):
        return
    true, found = (add_up(ev.matrix.totals(axis).values()) for axis in ("actual", "predicted"))
    sides = {
        "Of those not found": [(error.true_objects, error.kind) for error in errors],
        "Of the wrong predictions": [(error.predictions, error.kind) for error in errors],
    }
    sentences = [
        f"{opening}: {_largest_first(counts)}."
        for opening, counts in sides.items()
        if any(count for count, _ in counts)
    ]
    yield finding(
        "errors_of_matching",
        f"The model fails to find {amount(not_found)} of {plural(true, 'true object')}, and "
        f"{amount(wrong)} of its {plural(found, 'prediction')} are wrong.",
        " ".join(sentences),
    )


def _largest_first(counts: Sequence[tuple[float, str]]) -> str:
    return listing(
        f"{amount(count)} {kind}" for count, kind in sorted(counts, reverse=True) if count
    )


def _uneven_sizes(ev: Evaluation) -> Iterator[Finding]:
    by_size = sorted(_counts_by_size(ev).items(), key=lambda item: recall(item[1]))
    if len(by_size) < 2:
        return
    (worst, of_worst), (best, of_best) = by_size[0], by_size[-1]
    corrected = ev.settings.estimator.corrected_for(math.comb(len(by_size), 2))
    if corrected.change(recall, of_best, of_worst).low > 0:
        yield finding(
            "object_size",
            f"{capital(worst)} objects are found less often than {best} ones.",
            f"Recall is {percent(recall(of_worst))} ({support(recall, of_worst)}), against "
            f"{percent(recall(of_best))} ({support(recall, of_best)}).",
        )


def _better_threshold(ev: Evaluation) -> Iterator[Finding]:
    best = ev.matching.best if ev.matching else None
    if (
        best
        and ev.reading.threshold is None
        and best.f1 - ev.metrics["micro(f1)"].value >= _WORTH_MOVING
    ):
        yield finding(
            "best_threshold",
            f"A threshold of {exact(best.threshold)} gives the best F1, {decimal(best.f1)}.",
            f"At the default of {exact(DEFAULT_THRESHOLD)} it is "
            f"{decimal(ev.metrics['micro(f1)'].value)}. "
            "The threshold was chosen on the same data, so it may do worse on new data.",
        )


MATCHED_OBJECTS = Analysis(
    key="objects",
    needs=("matrix",),
    measures=_measures,
    analyse=_analyse,
    finders=(_errors_of_matching, _uneven_sizes, _better_threshold),
)
