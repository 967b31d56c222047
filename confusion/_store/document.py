"""Opening a stored result, of this release or of any earlier one."""

import datetime
import hashlib
import json
from dataclasses import dataclass, field, fields, make_dataclass
from typing import Any, get_args

import msgspec

from confusion._base.errors import InputError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Classes, Label, classes_of
from confusion._base.sums import add_up
from confusion._metrics.needs import BY_LABEL
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.settings import Settings
from confusion._result.counted import RowCounts, Source
from confusion._result.evaluation import Evaluation, breakdowns
from confusion._result.records import ClassResult, Estimates, Slice
from confusion._result.verdicts import Verdict
from confusion._store.cells import decode_counts
from confusion._store.writing import FORMAT, FORMAT_VERSION


class _Stamp(msgspec.Struct):
    format: object = None
    version: object = None


class _Dated(msgspec.Struct):
    as_of: datetime.date | None = None


class _Check(msgspec.Struct):
    kind: str
    status: Verdict
    limit: float
    decide: str
    against: str | None = None
    by: tuple[str, ...] = ()
    key: tuple[Label | None, ...] = ()
    label: Label | None = None


class _Rule(msgspec.Struct):
    metric: str | None
    checks: list[_Check]


class Head(msgspec.Struct):
    """The few keys that say what a result is. Reading them checks that all the text is JSON."""

    rows: RowCounts
    labels: tuple[Label, ...]
    positive: Label | None
    reading: EvaluationReading
    settings: _Dated
    verdict: Verdict | None = None
    sources: tuple[Source, ...] = ()
    rules: tuple[_Rule, ...] = ()


@dataclass(frozen=True, kw_only=True)
class _StoredSlice:
    by: tuple[str, ...] = ()
    key: tuple[Label | None, ...] = ()
    metrics: Estimates


@dataclass(frozen=True)
class _StoredClass:
    label: Label
    metrics: Estimates


def read_head(text: str | bytes) -> Head:
    try:
        stamp = msgspec.json.decode(text, type=_Stamp)
        if stamp.format != FORMAT or not isinstance(stamp.version, int) or stamp.version < 1:
            raise InputError("This is not a stored result, such as -o result.json writes.")
        if stamp.version > FORMAT_VERSION:
            raise NewerVersionError(
                f"This result has format version {stamp.version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade confusion to open it."
            )
        return msgspec.json.decode(text, type=Head)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise _damaged(error) from error


class NewerVersionError(InputError):
    """A result that a later release wrote."""


class CountsDoNotAddUpError(InputError):
    """A result that has the right form, but whose counts contradict each other."""


def from_json(text: str | bytes) -> Evaluation:
    read_head(text)
    try:
        evaluation = _decode(json.loads(text, object_hook=_without_null_numbers))
        _check_sums(evaluation)
    except KeyError as error:
        raise _damaged(f"{error} is missing") from error
    except (msgspec.ValidationError, TypeError) as error:
        raise _damaged(error) from error
    except ValueError as error:
        raise CountsDoNotAddUpError(str(_damaged(error))) from error
    vars(evaluation)["sha256"] = hashlib.sha256(
        text.encode() if isinstance(text, str) else text
    ).hexdigest()
    return evaluation


def _damaged(cause: object) -> InputError:
    return InputError(f"This result is damaged or cut off ({cause}). Restore it, or make it again.")


def _without_null_numbers(record: dict[str, Any]) -> dict[str, Any]:
    """Drop an estimate's nulls, which stand for its fields' defaults: `nan` and infinity."""
    if "value" in record and None in record.values():
        return {key: value for key, value in record.items() if value is not None}
    return record


def _convert(value: object, kind: Any) -> Any:
    """`msgspec.convert`, taught to make a `FrozenMap`."""

    def frozen_map(mapping_type: Any, items: object) -> FrozenMap[Any, Any]:
        return FrozenMap(_convert(items, dict[*get_args(mapping_type)]))  # type: ignore[misc]

    return msgspec.convert(value, kind, dec_hook=frozen_map)


def _stored_form(record: type, **stored_types: Any) -> Any:
    """A dataclass with the fields and defaults of `record`, but some of them of other types."""
    stored_fields = []
    for original in fields(record):
        kind = stored_types.get(original.name, original.type)
        stored_fields.append((original.name, kind, field(default=original.default)))
    return make_dataclass(record.__name__, stored_fields, kw_only=True)


_StoredEvaluation = _stored_form(
    Evaluation,
    overall=dict[str, Any],
    groups=list[dict[str, Any]],
    periods=list[dict[str, Any]],
    classes=list[_StoredClass],
    settings=_stored_form(Settings, metrics=list[str], names=list[tuple[Label, str]]),
)


def _decode(document: dict[str, Any]) -> Evaluation:
    labels = classes_of((), _convert(document["labels"], list[Label])).labels
    classes = Classes(
        labels,
        _convert(document.get("labels_declared", False), bool),
        _convert(document.get("background"), Label | None),
    )
    stored = _convert(document, _StoredEvaluation)

    def as_slice(value: dict[str, Any]) -> Slice:
        counts = decode_counts(
            value, classes, stored.positive, stored.sampling.strata if stored.sampling else ()
        )
        return Slice(counts, **vars(_convert(value, _StoredSlice)))

    overall = as_slice(stored.overall)

    def as_class_result(stored_class: _StoredClass) -> ClassResult:
        counts = overall.labelled.against_rest(classes.find(stored_class.label))
        return ClassResult(stored_class.label, counts, stored_class.metrics)

    decoded = {
        "overall": overall,
        "groups": tuple(map(as_slice, stored.groups)),
        "periods": tuple(map(as_slice, stored.periods)),
        "classes": tuple(map(as_class_result, stored.classes)),
        "settings": Settings(**vars(stored.settings) | {"names": dict(stored.settings.names)}),
    }
    return Evaluation(**vars(stored) | decoded)


def _check_sums(ev: Evaluation) -> None:
    """An edited or corrupted count must not pass for a true one."""
    rows = ev.overall.row_count
    left_out = sum(excluded.rows for excluded in ev.rows.excluded)
    if rows != ev.rows.counted or rows != ev.rows.read - left_out:
        raise ValueError("its cells do not add up to its rows")
    if ev.overall.has_any(BY_LABEL) and tuple(result.label for result in ev.classes) != ev.labels:
        raise ValueError("its classes are not its labels")
    for by in breakdowns(ev.reading):
        if add_up([group.row_count for group in ev.breakdowns[by].values()]) != rows:
            raise ValueError("its groups do not add up to its rows")
