"""Several models: their order, who beats whom, and the classes on which they differ."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from confusion._base.labels import Label
from confusion._base.text import clipped, percent, printable
from confusion._features.models.leaderboard import model_matrices, model_names
from confusion._metrics.accuracy import accuracy
from confusion._metrics.rates import recall
from confusion._result.evaluation import Evaluation
from confusion._result.records import Ranked
from confusion._result.summary import both_names, headline_metrics, level_text
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    dot_cell,
    metric_cells,
    value_cell,
)

_MOST_COLUMNS = 6


def ranking_tables(ev: Evaluation, limits: RowLimits) -> list[Table]:
    if not ev.rows.counted:
        return []
    ranks = {model.name: rank for rank, model in enumerate(ev.models, 1)}
    names = _metrics_beside_accuracy(ev)
    axis_start, axis_end = _accuracy_axis(ev.models)
    rows = [
        [
            _name_cell(ev, model, ranks),
            value_cell(model.metrics["accuracy"], accuracy, interval=True),
            dot_cell(model.metrics["accuracy"], accuracy, ends=(axis_start, axis_end)),
            *metric_cells(ev, model.metrics, names),
            Cell(_ranks_text(model.beats, ranks)) if model.beats else Cell("none", tone="muted"),
        ]
        for model in ev.models
    ]
    columns = [
        Column("Model", "name", 1.9),
        Column("Accuracy", weight=1.5, sub=f"{level_text(ev)} interval"),
        Column("", "chart", 1.2, f"{axis_start:.0%} to {axis_end:.0%}"),
        *(Column(both_names(ev, name), weight=1.5) for name in names),
        Column("Shown to beat", "text", 1.3),
    ]
    lead = (
        "On the same rows, most accurate first. One is shown to beat another where McNemar's exact "
        "test says so, after Holm's correction for all pairs. Its own interval may overlap the "
        "other's even then, since the test uses the pairing."
    )
    differing = list(_recall_tables(ev, ranks, limits))
    same = "On no class is one model's recall shown to be higher than another's."
    return [Table(columns, rows, lead=[lead], notes=[] if differing else [same]), *differing]


def _metrics_beside_accuracy(ev: Evaluation) -> list[str]:
    """Up to three metrics: those that the user asked for, and then the usual ones."""
    asked = [name for name in map(str, ev.settings.metrics) if name in ev.models[0].metrics]
    usual = ["recall", "specificity", "f1"] if ev.positive is not None else headline_metrics(ev)[1:]
    return [name for name in dict.fromkeys([*asked, *usual]) if name != "accuracy"][:3]


def _accuracy_axis(models: Sequence[Ranked]) -> tuple[float, float]:
    """The ends, at multiples of 5%, of an axis that holds every model's interval."""
    accuracies = [model.metrics["accuracy"] for model in models]
    ends = [end for estimate in accuracies for end in (estimate.low, estimate.high)]
    return math.floor(20 * min(ends)) / 20, math.ceil(20 * max(ends)) / 20


def _name_cell(ev: Evaluation, model: Ranked, ranks: dict[str, int]) -> Cell:
    is_main_model = model.name == model_names(ev)[0]
    text = f"{ranks[model.name]}. {clipped(printable(model.name), 60)}"
    return Cell(text, "the rest of this report" if is_main_model else "")


def _ranks_text(names: Sequence[str], ranks: dict[str, int]) -> str:
    """The ranks of the named models, with three or more in a row as a range: "2, 4 to 9"."""
    runs: list[list[int]] = []
    for rank in sorted(ranks[name] for name in names):
        if runs and rank == runs[-1][-1] + 1:
            runs[-1].append(rank)
        else:
            runs.append([rank])
    return ", ".join(
        f"{run[0]} to {run[-1]}" if len(run) >= 3 else ", ".join(map(str, run)) for run in runs
    )


def _recall_tables(ev: Evaluation, ranks: dict[str, int], limits: RowLimits) -> Iterator[Table]:
    """Each model's recall on the classes where some model is shown to beat another."""
    matrices = model_matrices(ev)
    beaten = {
        (model.name, lead.label): lead.than for model in ev.models for lead in model.better_on
    }

    def recall_of(name: str, label: Label) -> float:
        return recall(matrices[name].against_rest(label))

    def spread(label: Label) -> float:
        recalls = [recall_of(name, label) for name in ranks]
        return max(recalls) - min(recalls)

    def cell(name: str, label: Label) -> Cell:
        value = recall_of(name, label)
        losers = beaten.get((name, label))
        beats = f"beats {_ranks_text(losers, ranks)}" if losers else ""
        return Cell(percent(value), beats, value, low_is_bad=True)

    differing = sorted(dict.fromkeys(label for _, label in beaten), key=spread, reverse=True)
    shown = differing[: limits.details]
    notes = [
        "Corrected for all classes and pairs of models. The widest difference is first.",
        *limits.left_out(len(shown), len(differing), "classes"),
    ]
    for start in range(0, len(shown), _MOST_COLUMNS):
        labels = shown[start : start + _MOST_COLUMNS]
        columns = [Column("Model", "name", 1.5)]
        columns += [Column(clipped(ev.phrases.name(label), 24)) for label in labels]
        rows = []
        for model in ev.models:
            name = replace(_name_cell(ev, model, ranks), sub="")
            rows.append([name, *(cell(model.name, label) for label in labels)])
        title = "Recall on the classes where they differ" if start == 0 else ""
        is_last = start + _MOST_COLUMNS >= len(shown)
        yield Table(columns, rows, title, notes=notes if is_last else [])
