"""An evaluation's tables with their numbers as numbers, for a spreadsheet or a program."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeAlias

from confusion._base.text import UNDEFINED
from confusion._counts.counts import NAMES
from confusion._counts.display import INVALID
from confusion._counts.groups import key_text
from confusion._features.classes.confusions import confusions
from confusion._features.slices.words import in_words
from confusion._metrics.needs import BY_LABEL
from confusion._result.evaluation import Evaluation
from confusion._result.figures import figures
from confusion._result.records import Comparison
from confusion._stats.estimate import Estimate
from confusion.report._sections.matrix import shown_matrix
from confusion.report._sections.method import method_view
from confusion.report._table import SCREEN

Row: TypeAlias = dict[str, object]  # a value is text, a number, a boolean or None
TIDY = (
    "scope",
    "model",
    "by",
    "group",
    "class",
    "metric",
    "value",
    "low",
    "high",
    "method",
    "note",
)
_MOST_IN_MATRIX = 200
_SHEET_OF = {
    "overall": "Metrics",
    "class": "Classes",
    "group": "Groups",
    "period": "Periods",
    "model": "Models",
    "baseline": "Baseline",
    "difference": "Difference from baseline",
}


def tidy_rows(ev: Evaluation) -> Iterator[Row]:
    """One for each figure, with the keys of `TIDY`."""
    for scope, where, metric, estimate, model in figures(ev):
        yield {"scope": scope, "model": model, **_place(where), "metric": metric, **_ends(estimate)}
    yield from (
        {"scope": "overall", "metric": f"rows_{k}", "value": getattr(ev.rows, k)}
        for k in ("read", "counted")
    )
    for each in ev.groups:
        yield {"scope": "group", **_place(each), "metric": "rows_counted", "value": each.row_count}
    for result in ev.classes:
        for name, count in zip(NAMES, result.counts.as_tuple, strict=True):
            yield {"scope": "class", "class": str(result.label), "metric": name, "value": count}


def _place(where: Any) -> Row:
    label = getattr(where, "label", None)
    return {
        "by": ", ".join(where.by) or None,
        "group": key_text(where.key) or None,
        "class": None if label is None else str(label),
    }


def _ends(estimate: Estimate) -> Row:
    ends = {name: _finite(getattr(estimate, name)) for name in ("value", "low", "high")}
    return {**ends, "method": estimate.method, "note": estimate.reason or estimate.note}


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def sheets(ev: Evaluation) -> dict[str, list[Row]]:
    """Those that have any rows."""
    comparison = ev.comparison or Comparison()
    records: Mapping[str, Iterable[object]] = {
        "Rules": (check for rule in ev.rules for check in rule.checks),
        "Regressions": comparison.regressions,
        "Paired tables": comparison.paired_tables,
        "Calibration": ev.calibration.bins if ev.calibration else (),
        "Calibration by class": ev.calibration.classes if ev.calibration else (),
        "Chosen thresholds": ev.scores.choices if ev.scores else (),
        "Slices": ev.slices,
        "Shifts": ev.shifts,
        "Examples": ev.examples,
        "Trend": ev.trend.changes if ev.trend else (),
        "Rows left out": ev.rows.excluded,
        "Notes": ev.notes,
    }
    found: dict[str, list[Row]] = {
        "Findings": [{"kind": each.kind, "finding": each.text} for each in ev.findings],
        **_by_place(ev),
        **(_matrix(ev) if ev.overall.has_any(BY_LABEL) else {}),
        "Gaps": [
            {"by": ", ".join(d.by), "metric": d.metric, "reference": gap.key == d.reference}
            | _flat(gap)
            for d in ev.disparities
            for gap in d.gaps
        ],
        "Thresholds": [
            {"threshold": at, **dict(zip(NAMES, c.as_tuple, strict=True))}
            for at, c in (ev.overall.scores.curve() if ev.overall.scores else ())
        ],
        **{name: list(map(_flat, each)) for name, each in records.items()},
        "Provenance": list(_provenance(ev)),
    }
    return {name: rows for name, rows in found.items() if rows}


def _by_place(ev: Evaluation) -> dict[str, list[Row]]:
    """A row for each class, group or model; but for all rows together, one for each metric."""
    found: dict[str, dict[tuple[object, ...], Row]] = {name: {} for name in _SHEET_OF.values()}
    for each in (row for row in tidy_rows(ev) if row["scope"] in _SHEET_OF):
        sheet, name = found[_SHEET_OF[str(each["scope"])]], each["metric"]
        place = {k: each[k] for k in ("model", "by", "group", "class") if each.get(k) is not None}
        if not place:
            sheet[name,] = {key: each.get(key) for key in TIDY[TIDY.index("metric") :]}
            continue
        row = sheet.setdefault(tuple(place.values()), place)
        row[str(name)] = UNDEFINED if each["value"] is None else each["value"]
        row |= {f"{name} {end}": each[end] for end in ("low", "high") if end in each}
    for model, row in zip(ev.models, found["Models"].values(), strict=True):
        row["beats"] = ", ".join(model.beats)
    for row, label in zip(found["Classes"].values(), ev.labels, strict=False):
        row |= {"name": ev.settings.names.get(label)} if ev.settings.names else {}
    return {name: list(rows.values()) for name, rows in found.items()}


def _matrix(ev: Evaluation) -> dict[str, list[Row]]:
    wrong = confusions(ev.overall.labelled.mistakes)
    found: dict[str, list[Row]] = {
        "Confusions": [{"actual": str(a), "predicted": str(p), "count": n} for (a, p), n in wrong]
    }
    if not ev.overall.has(["matrix"]) or len(ev.labels) > _MOST_IN_MATRIX:
        return found
    names, table = list(map(str, ev.labels)), shown_matrix(ev, ev.overall).table_with_invalid()
    lines: list[Row] = [
        {"actual ↓ predicted →": name, **dict(zip([*names, INVALID], line, strict=False))}
        for name, line in zip(names, table, strict=True)
    ]
    return {"Matrix": lines, **found}


def _flat(record: Any, prefix: str = "") -> Row:
    """A record's fields, and those of the records in it."""
    row: Row = {}
    for field in fields(record):
        name, value = f"{prefix}{field.name}", getattr(record, field.name)
        if isinstance(value, Estimate):
            ends = _ends(value)
            row |= {name: ends["value"] if value.defined else f"{UNDEFINED}: {value.reason}"}
            row |= {f"{name} {end}": ends[end] for end in ("low", "high")}
        elif is_dataclass(value):
            row |= _flat(value, f"{name} ")
        elif name in ("label", "actual", "predicted"):
            row[name] = None if value is None else str(value)
        else:
            row[name] = in_words(value) if name == "where" else _text(value)
    return row


def _text(value: object) -> object:
    if isinstance(value, Mapping):
        value = tuple(value.items())
    if isinstance(value, tuple):
        return ", ".join(
            ": ".join(map(str, v)) if isinstance(v, tuple) else key_text((v,)) for v in value
        )
    return value if value is None or isinstance(value, int | float) else str(value)


def _provenance(ev: Evaluation) -> Iterator[Row]:
    view = method_view(ev, SCREEN)
    facts = [
        ("Title", ev.settings.title),
        ("Date", _text(ev.settings.as_of)),
        *view.about,
        *view.facts,
    ]
    facts += (
        ("Input", f"{name} ({rows}), SHA-256 {sha256}") for name, rows, sha256 in view.sources
    )
    return ({"fact": name, "value": text} for name, text in facts if text)
