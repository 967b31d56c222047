"""An evaluation in Prometheus's text format, for the node exporter's textfile collector."""

import calendar
import math
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias, get_args

from confusion._counts.groups import key_text
from confusion._result.evaluation import Evaluation
from confusion._result.figures import figures
from confusion._result.verdicts import RuleStatus
from confusion.report._exports.junit import made_unique

Sample: TypeAlias = tuple[Mapping[str, str], float]  # its labels, and its value
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


def to_prometheus(ev: Evaluation) -> str:
    """Every sample has the title as a label, so that several jobs can share one collector."""
    rows = {"read": ev.rows.read, "counted": ev.rows.counted}
    rows["excluded"] = ev.rows.read - ev.rows.counted
    names = list(made_unique(rule.title for rule in ev.rules))
    rules = list(zip(names, ev.rules, strict=True))
    date = ev.settings.as_of
    gauges: list[tuple[str, str, Iterable[Sample]]] = [
        ("metric", "A metric of all rows, a class or a group. NaN if undefined.", _metrics(ev)),
        ("rows", "Rows of the input.", [({"state": state}, n) for state, n in rows.items()]),
        (
            "rule_failed",
            "1 if the rule failed or, for the severity warn, if it warned.",
            [
                ({"rule": name, "severity": rule.severity}, rule.status == rule.severity)
                for name, rule in rules
            ],
        ),
        (
            "rule_status",
            "1 for the status that the rule has.",
            [
                ({"rule": name, "status": status}, rule.status == status)
                for name, rule in rules
                for status in get_args(RuleStatus)
            ],
        ),
        ("last_run_timestamp_seconds", "When this file was written.", [({}, int(time.time()))]),
        (
            "as_of_timestamp_seconds",
            "The date that the evaluation is for.",
            [({}, calendar.timegm(date.timetuple()))] if date else [],
        ),
    ]
    lines = []
    for name, meaning, samples in gauges:
        lines += [f"# HELP confusion_{name} {meaning}", f"# TYPE confusion_{name} gauge"]
        for labels, value in samples:
            braced = _braced({"evaluation": ev.settings.title or "Model evaluation", **labels})
            lines.append(f"confusion_{name}{braced} {_number(value)}")
    return "\n".join(lines) + "\n"


def _metrics(ev: Evaluation) -> Iterator[Sample]:
    # The collector drops a whole file that repeats a series, as two groups that print alike would.
    seen: set[tuple[str, ...]] = set()
    for figure in figures(ev):
        if figure.scope == "period":
            continue
        where = figure.where
        labels = {
            "metric": figure.metric,
            "scope": figure.scope,
            "by": ", ".join(where.by),
            "group": key_text(where.key),
            "class": "" if where.label is None else str(where.label),
            "model": figure.model or "",
        }
        while tuple(labels.values()) in seen:
            labels["group"] += " (another)"
        seen.add(tuple(labels.values()))
        yield labels, figure.estimate.value


def _braced(labels: Mapping[str, str]) -> str:
    pairs = (f'{name}="{text.translate(_ESCAPES)}"' for name, text in labels.items() if text)
    return f"{{{','.join(pairs)}}}"


def _number(value: float) -> str:
    if math.isnan(value):
        return "NaN"
    return repr(float(value)).replace("inf", "Inf")
