"""Checking a received result: its figures against its counts, and its counts against the files."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path, PurePosixPath
from typing import Any

from confusion._base.errors import InputError
from confusion._base.frozen import FrozenMap
from confusion._base.text import clipped, listing, plural, printable, quoted
from confusion._evaluate.analyses import findings
from confusion._evaluate.combine import added
from confusion._evaluate.edits import first_edit, is_from_this_release
from confusion._evaluate.evaluate import evaluate_counted
from confusion._evaluate.measures_to_compare import built_in
from confusion._options.options import Options
from confusion._options.settings import Settings
from confusion._result.counted import Counted
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital
from confusion._result.signature import united
from confusion._rules.decide import worst
from confusion.frames._count import dated, read_as_of
from confusion.frames._first_pass import Inputs
from confusion.frames._read import read_periods
from confusion.frames._sources.paths import expand

# The keys of a stored result that follow from its counts. The rest are facts about the run.
_FIGURES = (
    "overall classes groups periods majority_p_value clusters sampling disparities comparison "
    "models scores calibration shifts findings"
)
_ALSO_FROM_FILES = ("rows", "labels", "invalid", "slices")
# No release has changed these, where the rows are independent and weigh the same.
_FIXED_METHODS = ("wilson", "clopper-pearson", "wilson-jaccard", "clopper-pearson-jaccard")


@dataclass
class Verification:
    """`changed` makes it fail. `by_newer_method` is what this release would work out otherwise."""

    changed: list[str] = field(default_factory=list)
    by_newer_method: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def verify(stored: Evaluation, files: Sequence[str]) -> Verification:
    outcome = Verification()
    keys = _FIGURES.split()
    again = _with_history_of(stored, added([stored]).evaluated())
    again = _with_findings(replace(again, slices=stored.slices, reading=stored.reading))
    _compare(stored, again, keys, outcome)
    if not is_from_this_release(stored) and (edit := first_edit(stored)):
        outcome.changed.insert(0, capital(edit))
    outcome.changed += _rule_faults(stored)
    if files:
        _compare_with_files(stored, files, outcome)

    if own := [quoted(name) for name in stored.definitions if not built_in(name)]:
        outcome.unchecked.append(f"metrics that are not built in ({listing(own)})")
    if stored.trend or any(check.against for rule in stored.rules for check in rule.checks):
        outcome.unchecked.append("comparisons with other runs, which need the history")
    if stored.slices and not files:
        outcome.unchecked.append("the weak slices, which need the files")
    return outcome


def _with_history_of(stored: Evaluation, again: Evaluation) -> Evaluation:
    return replace(
        again,
        rules=stored.rules,
        verdict=stored.verdict,
        trend=stored.trend,
        same_input_as=stored.same_input_as,
        definitions=FrozenMap({**stored.definitions, **again.definitions}),
    )


def _with_findings(ev: Evaluation) -> Evaluation:
    return replace(ev, findings=findings(ev))


def _compare(
    stored: Evaluation, again: Evaluation, keys: Sequence[str], outcome: Verification
) -> None:
    """Any difference is a change, unless an earlier release may have had another method."""
    ours, theirs = json.loads(stored.to_json()), json.loads(again.to_json())
    tallies = stored.overall.main_count.tallies
    is_plain = not (tallies.weighted or tallies.blocks) and stored.overall.has(["matrix"])
    for key in keys:
        for path, was, now, record in _differences(ours[key], theirs[key], key):
            text = f"{path} is stored as {_shown(was)}, and comes to {_shown(now)}"
            is_fixed = (
                is_plain and record.get("method") in _FIXED_METHODS and "selection" not in path
            )
            is_fixed = is_fixed and key in ("overall", "classes", "groups", "periods")
            if is_from_this_release(stored) or is_fixed or _is_fixed_value(path):
                outcome.changed.append(text)
            else:
                outcome.by_newer_method.append(text)


def _is_fixed_value(path: str) -> bool:
    """Values that are the same function of the counts in every release."""
    return path.endswith(
        tuple(
            f"metrics.{name}.value"
            for name in ("roc_auc", "average_precision", "brier", "log_loss")
        )
    )


def _differences(
    was: Any, now: Any, path: str, record: Mapping[str, Any] = FrozenMap()
) -> Iterator[tuple[str, Any, Any, Mapping[str, Any]]]:
    """Each place where two JSON values differ, with both values and the stored record around it."""
    if isinstance(was, dict) and isinstance(now, dict):
        for key in was:
            # A metric of the user's own is not worked out again.
            if key in now or not path.endswith(("metrics", "differences")) or built_in(key):
                yield from _differences(was[key], now.get(key), f"{path}.{key}", was)
    elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        for i, (ours, theirs) in enumerate(zip(was, now, strict=True)):
            yield from _differences(ours, theirs, f"{path}[{i}]", record)
    elif isinstance(was, int | float) and isinstance(now, int | float):
        if not math.isclose(was, now, rel_tol=1e-6, abs_tol=1e-9):
            yield path, was, now, record
    elif was != now:
        yield path, was, now, record


def _shown(value: object) -> str:
    if isinstance(value, list):
        return plural(len(value), "item")
    return (
        f"{value:.6g}" if isinstance(value, float) else clipped(printable(json.dumps(value)), 160)
    )


def _rule_faults(ev: Evaluation) -> Iterator[str]:
    """The verdict must follow from the checks, and a limit on a value from the counts."""
    if ev.rules and ev.verdict != worst(rule.verdict for rule in ev.rules):
        yield f"The verdict is stored as {ev.verdict}, which does not follow from the rules"
    for number, rule in enumerate(ev.rules, 1):
        if rule.status == "pass" and any(check.status == "fail" for check in rule.checks):
            yield f"Rule {number} is stored as passed, though a check of it failed"
        metric = built_in(rule.metric or "")
        for check in rule.checks:
            rows = ev.slice_at(check.by, check.key)
            if not (
                metric and rows and check.kind in ("at_least", "at_most") and check.estimate.defined
            ):
                continue
            label = ev.settings.label_for(metric) if check.label is None else check.label
            value = metric.value_of(rows.subject(metric, label))
            holds = (
                value >= check.limit - 1e-9
                if check.kind == "at_least"
                else value <= check.limit + 1e-9
            )
            is_edited = not math.isclose(value, check.estimate.value, rel_tol=1e-6, abs_tol=1e-9)
            if is_edited and (is_from_this_release(ev) or "matrix" in metric.reads[:1]):
                yield (
                    f"Rule {number} has {check.estimate.value:.6g} for {ev.phrases.where(check)}, "
                    f"and the counts give {value:.6g}"
                )
            elif check.decide == "value" and check.status == "pass" and not (holds or is_edited):
                yield (
                    f"Rule {number} is stored as passed for {ev.phrases.where(check)}, though "
                    f"{value:.6g} is past its limit"
                )


def _compare_with_files(stored: Evaluation, files: Sequence[str], outcome: Verification) -> None:
    counted = _counted_again(stored, files)
    again = evaluate_counted(
        counted.among(united([stored.overall.classes, counted.classes])),
        _built_in_only(stored.settings),
    )
    if {source.sha256 for source in again.sources} != {source.sha256 for source in stored.sources}:
        outcome.notes.append("These files are not byte for byte those that the result records.")

    ours, theirs = json.loads(stored.to_json()), json.loads(again.to_json())
    for key in ("overall", "groups", "periods", *_ALSO_FROM_FILES):
        for path, was, now, _ in _differences(ours[key], theirs[key], key):
            if ".metrics" in path or ".blocks" in path:  # which may follow the files' order
                continue
            text = f"{path} is stored as {_shown(was)}, and the files give {_shown(now)}"
            is_of_labels = (
                key in ("labels", "overall", "groups", "periods") and "_counts" not in path
            )
            is_change = (
                is_from_this_release(stored)
                or is_of_labels
                or path in ("rows.read", "rows.counted")
            )
            (outcome.changed if is_change else outcome.by_newer_method).append(text)


def _built_in_only(settings: Settings) -> Settings:
    return replace(settings, metrics=[name for name in settings.metrics if built_in(str(name))])


def _counted_again(stored: Evaluation, files: Sequence[str]) -> Counted:
    """With the stored options. A file of truth or of sizes is known by the name that it had."""
    by_name = {PurePosixPath(source.name).name: source for source in stored.sources}
    predictions: list[str] = []
    truth: list[str] = []
    sizes: list[str] = []
    for path in expand(files, Path()):
        source = by_name.get(path.name)
        if source is None or source.has_predictions:
            predictions.append(str(path))
        else:
            (truth if source.is_truth else sizes).append(str(path))
    for source in stored.sources:
        if not source.has_predictions and not (truth if source.is_truth else sizes):
            raise InputError(
                f"The result was also made from {quoted(source.name)}. Give that file too, by "
                "that name."
            )

    settings = {option.name: getattr(stored.settings, option.name) for option in fields(Settings)}
    options = Options(**(settings | vars(stored.reading)), truth=truth or None, sizes=sizes or None)
    valid_answers = stored.labels if stored.reading.invalid else ()
    periods = {source.period for source in stored.sources}
    if periods <= {None}:
        return read_as_of(predictions, dated(options), known_classes=valid_answers)
    if len(periods) > 1:
        raise InputError("This result adds up several periods. Verify each period's own result.")
    for date, counted in read_periods(
        Inputs(predictions, truth or None),
        stored.reading,
        stored.positive,
        lambda name, rows: None,
        valid_answers,
    ):
        if date in periods:
            return counted
    raise InputError(f"The files have no rows for {periods.pop()}, the period of this result.")
