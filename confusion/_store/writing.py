"""An evaluation as strict JSON. Most keys are the fields of its records."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import msgspec

from confusion._base.labels import IGNORED, NO_CLASS
from confusion._counts.counts import NAMES
from confusion._counts.strata import Stratum
from confusion._result.evaluation import Evaluation
from confusion._result.records import ClassResult, Slice
from confusion._result.side_by_side import SideBySide
from confusion._result.slices_and_shifts import Condition
from confusion._result.verdicts import INPUT_LIMITS
from confusion._stats.estimate import Estimate
from confusion._store.cells import encode_counts

FORMAT = "confusion-result"
COMPARISON_FORMAT = "confusion-comparison"
FORMAT_VERSION = 3
_SCALARS = frozenset({str, int, float, bool, type(None)})


def to_json(ev: Evaluation | SideBySide) -> str:
    if isinstance(ev, SideBySide):
        return _comparison_as_json(ev)
    document = {
        "format": FORMAT,
        "version": _version_for(ev),
        "labels": ev.labels,
        "labels_declared": ev.overall.classes.declared,
        "background": ev.overall.classes.background,
        **{name: getattr(ev, name) for name in _field_names(Evaluation)},
        "settings": {**_as_builtins(ev.settings), "names": list(ev.settings.names.items())},
    }
    strata = ev.sampling.strata if ev.sampling else ()
    # A line for each key, and for each item of a list of records: short, and fit to diff.
    lines = []
    for key, value in document.items():
        if isinstance(value, tuple) and value and is_dataclass(value[0]):
            lines.append(
                f'"{key}": [\n  '
                + ",\n  ".join(_json_text(item, strata) for item in value)
                + "\n ]"
            )
        else:
            lines.append(f'"{key}": {_json_text(value, strata)}')
    return "{\n " + ",\n ".join(lines) + "\n}\n"


def _comparison_as_json(comparison: SideBySide) -> str:
    results = [
        {
            "name": name,
            "date": ev.settings.as_of,
            "rows": ev.rows.counted,
            "verdict": ev.verdict,
            "sha256": ev.sha256,
            "metrics": ev.metrics,
        }
        for name, ev in comparison.results.items()
    ]
    rest = {name: getattr(comparison, name) for name in _field_names(SideBySide)}
    return _json_text({"format": COMPARISON_FORMAT, **rest, "results": results}) + "\n"


def _version_for(ev: Evaluation) -> int:
    """The oldest format whose readers would not misread this result."""
    if _needs_version_3(ev):
        return 3
    return 2 if _needs_version_2(ev) else 1


def _needs_version_3(ev: Evaluation) -> bool:
    counts = ev.overall.kinds
    has_unknown_labels = "labelsets" in counts and counts["labelsets"].unknown.weights
    has_ignored_answers = "answers" in counts and IGNORED in counts["answers"].by_class
    has_missing_truth = any(excluded.by_predicted for excluded in ev.rows.excluded)
    has_warnings = any(rule.status == "warn" for rule in ev.rules)
    has_other_sources = ev.reading.on or any(source.query for source in ev.sources)
    has_ranges = any(condition.is_range for condition in ev.reading.filters)
    has_new_design = (
        ev.sampling or ev.reading.reverse_score or ev.overall.classes.background is not None
    )
    traits = has_unknown_labels, has_ignored_answers, has_missing_truth, has_warnings
    return bool(any(traits) or has_other_sources or has_ranges or has_new_design)


def _needs_version_2(ev: Evaluation) -> bool:
    if not ev.overall.has(["matrix"]):
        return True
    has_invalid = ev.invalid or ev.reading.invalid == "wrong" or NO_CLASS in ev.matrix.by_class
    checks_input = any(check.kind in INPUT_LIMITS for rule in ev.rules for check in rule.checks)
    return bool(ev.clusters or has_invalid or ev.reading.baseline_score or checks_input)


def _json_text(value: object, strata: Sequence[Stratum] = ()) -> str:
    """JSON in ASCII, which every encoding and terminal leaves alone. Infinity becomes null."""
    stored = _stored_slice(value, strata) if isinstance(value, Slice) else _as_builtins(value)
    text = msgspec.json.encode(stored, enc_hook=float).decode()
    if text.isascii():
        return text
    # `json.dumps` escapes the characters, and adds quotation marks that are not wanted.
    return re.sub(r"[^ -~]+", lambda match: json.dumps(match[0])[1:-1], text)


def _as_builtins(value: Any) -> Any:
    """A record as the dicts, lists and scalars that are stored for it."""
    if type(value) in _SCALARS:
        return value
    match value:
        case Estimate():
            return _stored_estimate(value)
        case tuple() | list():
            return list(map(_as_builtins, value))
        case Condition():
            sides = ("values",) if value.values else ("low", "high")
            return {name: getattr(value, name) for name in ("column", *sides)}
        case ClassResult():
            counts = dict(zip(NAMES, value.counts.as_tuple, strict=True))
            return {"label": value.label, **counts, "metrics": _as_builtins(value.metrics)}
    if hasattr(value, "items"):
        return {key: _as_builtins(item) for key, item in value.items()}
    if is_dataclass(value):
        record: Any = type(value)
        return {name: _as_builtins(getattr(value, name)) for name in _field_names(record)}
    return value


def _stored_slice(rows: Slice, strata: Sequence[Stratum]) -> dict[str, object]:
    place = {"by": rows.by, "key": rows.key} if rows.by else {}
    return {**place, **encode_counts(rows, strata), "metrics": _as_builtins(rows.metrics)}


def _stored_estimate(estimate: Estimate) -> dict[str, object]:
    if math.isnan(estimate.value):
        return {"value": None, "reason": estimate.reason}
    stored: dict[str, object] = {
        "value": estimate.value,
        "low": estimate.low,
        "high": estimate.high,
        "method": estimate.method,
    }
    if estimate.reason:
        stored["reason"] = estimate.reason
    if estimate.note:
        stored["note"] = estimate.note
    return stored


@cache
def _field_names(record: Any) -> list[str]:
    return [field.name for field in fields(record)]
