"""An evaluation as strict JSON. Most keys are the fields of its records."""

import json
import re
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import msgspec

from confusion._base.labels import IGNORED, NO_CLASS
from confusion._counts.counts import NAMES
from confusion._result.evaluation import Evaluation
from confusion._result.records import ClassResult, Slice
from confusion._result.slices_and_shifts import Condition
from confusion._result.verdicts import INPUT_LIMITS
from confusion._stats.estimate import Estimate
from confusion._store.cells import encode_counts

FORMAT = "confusion-result"
FORMAT_VERSION = 3
_SCALARS = frozenset({str, int, float, bool, type(None)})


def to_json(ev: Evaluation) -> str:
    document = {
        "format": FORMAT,
        "version": _version_for(ev),
        "labels": ev.labels,
        "labels_declared": ev.overall.classes.declared,
        **{name: getattr(ev, name) for name in _names(Evaluation)},
        "settings": {**_plain(ev.settings), "names": list(ev.settings.names.items())},
    }
    # A line for each key, and for each item of a list of records: short, and fit to diff.
    lines = []
    for key, value in document.items():
        if isinstance(value, tuple) and value and is_dataclass(value[0]):
            lines.append(f'"{key}": [\n  ' + ",\n  ".join(map(_text, value)) + "\n ]")
        else:
            lines.append(f'"{key}": {_text(value)}')
    return "{\n " + ",\n ".join(lines) + "\n}\n"


def _version_for(ev: Evaluation) -> int:
    """The oldest format whose readers would not misread it."""
    counts = ev.overall.kinds
    has_unknown_labels = "labelsets" in counts and counts["labelsets"].unknown.weights
    has_ignored_answers = "answers" in counts and IGNORED in counts["answers"].by_class
    if has_unknown_labels or has_ignored_answers or any(e.by_predicted for e in ev.rows.excluded):
        return 3
    of_input = any(check.kind in INPUT_LIMITS for rule in ev.rules for check in rule.checks)
    has_no_class = "matrix" in counts and NO_CLASS in ev.matrix.by_class
    has_invalid = ev.invalid or ev.reading.invalid == "wrong" or has_no_class
    is_new = ev.clusters or has_invalid or ev.reading.baseline_score or of_input
    return 2 if is_new or not ev.overall.has(["matrix"]) else 1


def _text(value: object) -> str:
    """In ASCII, which every encoding and terminal leaves alone. Infinity becomes null."""
    text = msgspec.json.encode(_plain(value), enc_hook=float).decode()
    if text.isascii():
        return text
    return re.sub(r"[^ -~]+", lambda found: json.dumps(found[0])[1:-1], text)


def _plain(value: Any) -> Any:
    if type(value) in _SCALARS:
        return value
    match value:
        case Estimate():
            return _estimate(value)
        case tuple() | list():
            return list(map(_plain, value))
        case Slice():
            place = {"by": value.by, "key": value.key} if value.by else {}
            return {**place, **encode_counts(value), "metrics": _plain(value.metrics)}
        case Condition():
            sides = ("values",) if value.values else ("low", "high")
            return {name: getattr(value, name) for name in ("column", *sides)}
        case ClassResult():
            counts = dict(zip(NAMES, value.counts.as_tuple, strict=True))
            return {"label": value.label, **counts, "metrics": _plain(value.metrics)}
    if hasattr(value, "items"):
        return {key: _plain(each) for key, each in value.items()}
    kind: Any = type(value)
    return {n: _plain(getattr(value, n)) for n in _names(kind)} if is_dataclass(value) else value


def _estimate(e: Estimate) -> dict[str, object]:
    if e.value != e.value:
        return {"value": None, "reason": e.reason}
    stored: dict[str, object] = {"value": e.value, "low": e.low, "high": e.high, "method": e.method}
    if e.reason or e.note:
        stored |= {key: text for key in ("reason", "note") if (text := getattr(e, key))}
    return stored


@cache
def _names(record: Any) -> list[str]:
    return [each.name for each in fields(record)]
