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
    roles = ("actual", "predicted", "score", "confidence", "weight", "cluster")
    return {
        **{f"{role} column": (getattr(reading, role) or "").casefold() for role in roles},
        "set of probabilities": tuple(map(str.casefold, sorted(reading.probabilities))),
        "set of ignored labels": sorted(map(spelling_key, reading.ignore)),
        "filter": sorted(map(str.casefold, reading.where)),
        "set of bins": {name.casefold(): edges for name, edges in reading.bins.items()},
        "use of the truth": reading.no_actual,
        "use of logits": reading.logits,
        "relabelling": dict(reading.relabel),
        "way with invalid answers": reading.invalid if reading.invalid != "error" else None,
        "threshold": reading.threshold,
        "number of labels a row": reading.multilabel,
        "by columns": tuple(name.casefold() for name in reading.by),
        "positive class": positive
        if positive is None
        else without_decimals(spelling_key(positive)),
    }


def signature_of(ev: Evaluation) -> Signature:
    """Counts made in Python have no columns to say that they are weighted or cut."""
    own = dict(signature(ev.reading, ev.positive))
    own["number of labels a row"] = ev.row_type is RowType.SEVERAL_LABELS
    if ev.phrases.weighted:
        own["weight column"] = own["weight column"] or "(weights)"
    if ev.overall.probabilities and not ev.reading.confidence:
        own["set of probabilities"] = own["set of probabilities"] or "(probabilities)"
    elif ev.overall.scores and not ev.reading.confidence:
        own["score column"] = own["score column"] or "(scores)"
        own["threshold"] = ev.overall.scores.threshold
    return own


def differences(ours: Signature, theirs: Signature) -> str:
    return listing(name for name in ours if ours[name] != theirs[name])


def united_classes(results: Sequence[Evaluation]) -> Classes:
    return united(
        [each.overall.classes for each in results if each.rows.counted]
        or [results[0].overall.classes]
    )


def united(parts: Sequence[Classes]) -> Classes:
    """The classes of several results, unless they spell one class in two ways."""
    if twins := respelled([set(each.labels) for each in dict.fromkeys(parts)]):
        raise InputError(
            f"One result has the class {quoted(twins[0])} and another {quoted(twins[1])}. Declare "
            "the classes with --label, so that every run spells them alike."
        )
    return unite(parts)
