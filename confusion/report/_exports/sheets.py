"""An evaluation's tables with their numbers as numbers, for a spreadsheet or a program."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeAlias

from confusion._base.labels import NO_CLASS
from confusion._base.text import UNDEFINED
from confusion._counts.counts import NAMES
from confusion._counts.display import INVALID
from confusion._counts.groups import key_text
from confusion._features.classes.confusions import confusions
from confusion._features.slices.words import in_words
from confusion._metrics.needs import BY_LABEL
from confusion._result.evaluation import Evaluation
from confusion._result.figures import figures
from confusion._result.records import Comparison, Slice, Where
from confusion._stats.estimate import Estimate
from confusion.report._sections.matrix import shown_matrix
from confusion.report._sections.method import method_view
from confusion.report._table import SCREEN

Row: TypeAlias = dict[str, object]  # a value is text, a number, a boolean or None
_PLACE_COLUMNS = ("model", "by", "group", "class")
_FIGURE_COLUMNS = ("metric", "value", "low", "high", "method", "note")
TIDY_COLUMNS = ("scope", *_PLACE_COLUMNS, *_FIGURE_COLUMNS)
_MOST_IN_MATRIX = 200
_SHEET_OF_SCOPE = {
    "overall": "Metrics",
    "class": "Classes",
    "group": "Groups",
    "period": "Periods",
    "model": "Models",
    "baseline": "Baseline",
    "difference": "Difference from baseline",
}


def tidy_rows(ev: Evaluation) -> Iterator[Row]:
    """A row for each estimate and each count. Its keys are among `TIDY_COLUMNS`."""
    for figure in figures(ev):
        yield {
            "scope": figure.scope,
            "model": figure.model,
            **_place_columns(figure.where),
            "metric": figure.metric,
            **estimate_columns(figure.estimate),
        }
    yield {"scope": "overall", "metric": "rows_read", "value": ev.rows.read}
    yield {"scope": "overall", "metric": "rows_counted", "value": ev.rows.counted}
    for group in ev.groups:
        place = _place_columns(group)
        yield {"scope": "group", **place, "metric": "rows_counted", "value": group.row_count}
    for result in ev.classes:
        for name, count in zip(NAMES, result.counts.as_tuple, strict=True):
            if name == "tn" and ev.matching:  # matched objects have no true negatives
                continue
            yield {"scope": "class", "class": str(result.label), "metric": name, "value": count}


def _place_columns(where: Where | Slice) -> Row:
    label = where.label if isinstance(where, Where) else None
    return {
        "by": ", ".join(where.by) or None,
        "group": key_text(where.key) or None,
        "class": None if label is None else str(label),
    }


def estimate_columns(estimate: Estimate) -> Row:
    return {
        "value": _finite(estimate.value),
        "low": _finite(estimate.low),
        "high": _finite(estimate.high),
        "method": estimate.method,
        "note": estimate.reason or estimate.note,
    }


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def sheets(ev: Evaluation) -> dict[str, list[Row]]:
    """The rows of each sheet of the workbook, by its name. Empty sheets are left out."""
    all_sheets: dict[str, list[Row]] = {
        "Findings": [{"kind": finding.kind, "finding": finding.text} for finding in ev.findings],
        **_metric_sheets(ev),
        "Matrix": _matrix_rows(ev),
        "Confusions": _confusion_rows(ev),
        "Gaps": _gap_rows(ev),
        "Thresholds": _threshold_rows(ev),
        **_record_sheets(ev),
        "Provenance": _provenance_rows(ev),
    }
    return {name: rows for name, rows in all_sheets.items() if rows}


def _metric_sheets(ev: Evaluation) -> dict[str, list[Row]]:
    """The tidy rows, with a sheet for each scope.

    Each class, group or model is a row, with its metrics as columns. A sheet about all rows
    together has a row for each metric.
    """
    keyed: dict[str, dict[object, Row]] = {name: {} for name in _SHEET_OF_SCOPE.values()}
    for tidy in tidy_rows(ev):
        if tidy["scope"] not in _SHEET_OF_SCOPE:
            continue
        sheet = keyed[_SHEET_OF_SCOPE[str(tidy["scope"])]]
        metric = str(tidy["metric"])
        place = {name: tidy[name] for name in _PLACE_COLUMNS if tidy.get(name) is not None}
        if place:
            row = sheet.setdefault(tuple(place.values()), place)
            row[metric] = UNDEFINED if tidy["value"] is None else tidy["value"]
            row |= {f"{metric} {end}": tidy[end] for end in ("low", "high") if end in tidy}
        else:
            sheet[metric] = {name: tidy.get(name) for name in _FIGURE_COLUMNS}
    for model, row in zip(ev.models, keyed["Models"].values(), strict=True):
        row["beats"] = ", ".join(model.beats)
    if ev.settings.names:
        for row, label in zip(keyed["Classes"].values(), ev.labels, strict=False):
            row["name"] = ev.settings.names.get(label)
    return {name: list(rows.values()) for name, rows in keyed.items()}


def _matrix_rows(ev: Evaluation) -> list[Row]:
    if not ev.overall.has(["matrix"]) or len(ev.labels) > _MOST_IN_MATRIX:
        return []
    names = [str(label) for label in ev.matrix.axis]
    table = shown_matrix(ev, ev.overall).table_with_invalid()
    return [
        {"actual ↓ predicted →": name, **dict(zip([*names, INVALID], counts, strict=False))}
        for name, counts in zip(names, table, strict=True)
    ]


def _confusion_rows(ev: Evaluation) -> list[Row]:
    if not ev.overall.has_any(BY_LABEL):
        return []
    spelled = {NO_CLASS: ev.overall.classes.background}
    return [
        {
            "actual": str(spelled.get(actual, actual)),
            "predicted": str(spelled.get(predicted, predicted)),
            "count": count,
        }
        for (actual, predicted), count in confusions(ev.overall.labelled.mistakes)
    ]


def _gap_rows(ev: Evaluation) -> list[Row]:
    return [
        {
            "by": ", ".join(disparity.by),
            "metric": disparity.metric,
            "reference": gap.key == disparity.reference,
            **_flattened(gap),
        }
        for disparity in ev.disparities
        for gap in disparity.gaps
    ]


def _threshold_rows(ev: Evaluation) -> list[Row]:
    if not ev.overall.scores:
        return []
    return [
        {
            "threshold": ev.reading.oriented(threshold),
            **dict(zip(NAMES, counts.as_tuple, strict=True)),
        }
        for threshold, counts in ev.overall.scores.curve()
    ]


def _record_sheets(ev: Evaluation) -> dict[str, list[Row]]:
    """The sheets that have a row for each record, and a column for each of its fields."""
    comparison = ev.comparison or Comparison()
    records_by_sheet: Mapping[str, Iterable[object]] = {
        "Rules": (check for rule in ev.rules for check in rule.checks),
        "Regressions": comparison.regressions,
        "Paired tables": comparison.paired_tables,
        "Calibration": ev.calibration.bins if ev.calibration else (),
        "Calibration by class": ev.calibration.classes if ev.calibration else (),
        "Chosen thresholds": ev.scores.choices if ev.scores else (),
        "Bands": ev.scores.bands if ev.scores else (),
        "Slices": ev.slices,
        "Shifts": ev.shifts,
        "Examples": ev.examples,
        "Trend": ev.trend.changes if ev.trend else (),
        "Kinds of error": ev.matching.errors if ev.matching else (),
        "Recall by size": ev.matching.sizes if ev.matching else (),
        "Class sizes": ev.sampling.totals if ev.sampling else (),
        "Strata": ev.sampling.strata if ev.sampling else (),
        "Rows left out": ev.rows.excluded,
        "Notes": ev.notes,
    }
    return {name: list(map(_flattened, records)) for name, records in records_by_sheet.items()}


def _flattened(record: Any, prefix: str = "") -> Row:
    """A dataclass as a row. A nested record's columns start with the name of its field."""
    row: Row = {}
    for field in fields(record):
        name = f"{prefix}{field.name}"
        value = getattr(record, field.name)
        if isinstance(value, Estimate):
            row[name] = _finite(value.value) if value.defined else f"{UNDEFINED}: {value.reason}"
            row[f"{name} low"] = _finite(value.low)
            row[f"{name} high"] = _finite(value.high)
        elif is_dataclass(value):
            row |= _flattened(value, f"{name} ")
        elif name in ("label", "actual", "predicted"):
            row[name] = None if value is None else str(value)
        elif name == "where":
            row[name] = in_words(value)
        else:
            row[name] = _cell_value(value)
    return row


def _cell_value(value: object) -> object:
    """Numbers and None as they are, and anything else as text."""
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, Mapping):
        return ", ".join(map(_item_text, value.items()))
    if isinstance(value, tuple):
        return ", ".join(map(_item_text, value))
    return str(value)


def _item_text(item: Any) -> str:
    return ": ".join(map(str, item)) if isinstance(item, tuple) else key_text((item,))


def _provenance_rows(ev: Evaluation) -> list[Row]:
    view = method_view(ev, SCREEN)
    facts = [
        ("Title", ev.settings.title),
        ("Date", _cell_value(ev.settings.as_of)),
        ("Author's summary", ev.settings.summary),
        *view.about,
        *view.facts,
    ]
    for kind, name, rows, identity in view.sources:
        facts.append((kind, f"{name} ({rows}), {identity}"))
    return [{"fact": name, "value": text} for name, text in facts if text]
