"""Whether the counts of two results mean the same, so that they may be added or compared."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label, spelling_key, unite
from confusion._base.numerals import without_decimals
from confusion._base.spelling import respelled
from confusion._base.text import listing, quoted
from confusion._counts.row_type import RowType
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.evaluation import Evaluation

Signature: TypeAlias = Mapping[str, object]


def signature(reading: EvaluationReading, positive: Label | None) -> Signature:
    """What two results must share for their counts to mean the same."""
    roles = ("actual", "predicted", "score", "confidence", "weight", "cluster", "judge")
    positive_key = None if positive is None else without_decimals(spelling_key(positive))
    return {
        **{f"{role} column": (getattr(reading, role) or "").casefold() for role in roles},
        "set of probabilities": tuple(map(str.casefold, sorted(reading.probabilities))),
        "set of ignored labels": sorted(map(spelling_key, reading.ignore)),
        "filter": sorted(map(str.casefold, reading.where)),
        "set of bins": {name.casefold(): edges for name, edges in reading.bins.items()},
        "use of the truth": reading.no_actual,
        "set of strata": sorted(map(str.casefold, reading.sampled_by)),
        "use of logits": reading.logits,
        "background": None
        if reading.background_label is None
        else spelling_key(reading.background_label),
        "way to match objects": (reading.spans, reading.scheme, reading.boxes, reading.iou),
        "direction of scores": reading.reverse_score,
        "relabelling": dict(reading.relabel),
        "way with invalid answers": reading.invalid if reading.invalid != "error" else None,
        "threshold": reading.threshold,
        "number of labels a row": reading.multilabel,
        "by columns": tuple(name.casefold() for name in reading.by),
        "positive class": positive_key,
    }


def signature_of(ev: Evaluation) -> Signature:
    """The `signature` of a result.

    Counts that were made in Python name no columns, so placeholders say that they have weights,
    probabilities or scores.
    """
    traits = dict(signature(ev.reading, ev.positive))
    traits["number of labels a row"] = ev.row_type is RowType.SEVERAL_LABELS
    if ev.phrases.weighted and not ev.sampling:
        traits["weight column"] = traits["weight column"] or "(weights)"
    if ev.overall.probabilities and not ev.reading.confidence:
        traits["set of probabilities"] = traits["set of probabilities"] or "(probabilities)"
    elif ev.overall.scores and not ev.reading.confidence:
        traits["score column"] = traits["score column"] or "(scores)"
        traits["threshold"] = ev.overall.scores.threshold
    return traits


def differences(ours: Signature, theirs: Signature) -> str:
    """The names of the parts in which two signatures differ, as a phrase. Empty if none do."""
    return listing(name for name in ours if ours[name] != theirs[name])


def united_classes(results: Sequence[Evaluation]) -> Classes:
    """The classes of all the results that have rows or, if none has, of the first."""
    with_rows = [result for result in results if result.rows.counted] or [results[0]]
    return united([result.overall.classes for result in with_rows])


def united(parts: Sequence[Classes]) -> Classes:
    """The classes of several results, unless they spell one class in two ways."""
    if twins := respelled([set(classes.labels) for classes in dict.fromkeys(parts)]):
        raise InputError(
            f"One result has the class {quoted(twins[0])} and another {quoted(twins[1])}. Declare "
            "the classes with --label, so that every run spells them alike."
        )
    return unite(parts)
