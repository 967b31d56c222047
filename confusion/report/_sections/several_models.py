"""Several models: their order, who beats whom, and the classes on which they differ."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from confusion._base.labels import Label
from confusion._base.text import clipped, percent, printable
from confusion._features.models.leaderboard import model_matrices, model_names
from confusion._metrics.accuracy import accuracy
from confusion._metrics.rates import recall
from confusion._result.evaluation import Evaluation
from confusion._result.records import Ranked
from confusion._result.summary import both_names, headline_metrics, level_text
from confusion.report._table import Cell, Column, RowLimits, Table, dot_cell, value_cell

_MOST_COLUMNS = 6


def ranking_tables(ev: Evaluation, room: RowLimits) -> list[Table]:
    if not ev.rows.counted:
        return []
    define, places = ev.definitions, {each.name: i for i, each in enumerate(ev.models, 1)}
    asked = (name for name in map(str, ev.settings.metrics) if name in ev.models[0].metrics)
    usual = ["recall", "specificity", "f1"] if ev.positive is not None else headline_metrics(ev)[1:]
    names = list(dict.fromkeys(["accuracy", *asked, *usual]))[:4]
    ends = [getattr(each.metrics["accuracy"], end) for each in ev.models for end in ("low", "high")]
    scale = math.floor(20 * min(ends)) / 20, math.ceil(20 * max(ends)) / 20
    rows = [
        [
            _name(ev, each, places),
            value_cell(each.metrics["accuracy"], accuracy, interval=True),
            dot_cell(each.metrics["accuracy"], accuracy, ends=scale),
            *(value_cell(each.metrics[name], define[name], interval=True) for name in names[1:]),
            Cell(_numbers(each.beats, places) or "none", tone="" if each.beats else "muted"),
        ]
        for each in ev.models
    ]
    columns = [
        Column("Model", "name", 1.9),
        Column("Accuracy", weight=1.5, sub=f"{level_text(ev)} interval"),
        Column("", "chart", 1.2, f"{scale[0]:.0%} to {scale[1]:.0%}"),
        *(Column(both_names(ev, name), weight=1.5) for name in names[1:]),
        Column("Shown to beat", "text", 1.3),
    ]
    lead = (
        "On the same rows, most accurate first. One is shown to beat another where McNemar's exact "
        "test says so, after Holm's correction for all pairs. Its own interval may overlap the "
        "other's even then, since the test uses the pairing."
    )
    differing = list(_by_class(ev, places, room))
    same = "On no class is one model's recall shown to be higher than another's."
    return [Table(columns, rows, lead=[lead], notes=[] if differing else [same]), *differing]


def _name(ev: Evaluation, model: Ranked, places: dict[str, int]) -> Cell:
    own = "the rest of this report" if model.name == model_names(ev)[0] else ""
    return Cell(f"{places[model.name]}. {clipped(printable(model.name), 60)}", own)


def _numbers(names: Sequence[str], places: dict[str, int]) -> str:
    """Such as: 2, 4 to 9."""
    numbered = enumerate(sorted(places[name] for name in names))
    runs = [[n for _, n in run] for _, run in groupby(numbered, lambda each: each[1] - each[0])]
    return ", ".join(f"{r[0]} to {r[-1]}" if r[2:] else ", ".join(map(str, r)) for r in runs)


def _by_class(ev: Evaluation, places: dict[str, int], room: RowLimits) -> Iterator[Table]:
    matrices = model_matrices(ev)
    leads = {(each.name, lead.label): lead.than for each in ev.models for lead in each.better_on}

    def found(name: str, label: Label) -> float:
        return recall(matrices[name].against_rest(label))

    def spread(label: Label) -> float:
        return min(found(n, label) for n in places) - max(found(n, label) for n in places)

    def cell(name: str, label: Label) -> Cell:
        than = _numbers(leads.get((name, label), ()), places)
        return Cell(
            percent(found(name, label)),
            than and f"beats {than}",
            found(name, label),
            low_is_bad=True,
        )

    differing = sorted(dict.fromkeys(label for _, label in leads), key=spread)
    shown = differing[: room.details]
    for start in range(0, len(shown), _MOST_COLUMNS):
        labels = shown[start : start + _MOST_COLUMNS]
        is_last = start + _MOST_COLUMNS >= len(shown)
        note = "Corrected for all classes and pairs of models. The widest difference is first."
        yield Table(
            [
                Column("Model", "name", 1.5),
                *(Column(clipped(ev.phrases.name(k), 24)) for k in labels),
            ],
            [
                [replace(_name(ev, m, places), sub=""), *(cell(m.name, k) for k in labels)]
                for m in ev.models
            ],
            "" if start else "Recall on the classes where they differ",
            notes=[note, *room.left_out(len(shown), len(differing), "classes")] if is_last else [],
        )
