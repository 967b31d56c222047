"""Several models: their order, who beats whom, and the classes on which they differ."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from confusion._base.labels import Label
from confusion._base.text import clipped, exact, percent, printable
from confusion._features.models.leaderboard import model_matrices, model_names
from confusion._metrics.accuracy import accuracy
from confusion._metrics.rates import recall
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.records import Ranked
from confusion._result.summary import both_names, headline_metrics, level_text
from confusion._stats.estimate import Estimate
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    dot_cell,
    metric_cells,
    round_up,
    value_cell,
)

_MOST_COLUMNS = 6


def ranking_tables(ev: Evaluation, limits: RowLimits) -> list[Table]:
    if not ev.rows.counted:
        return []
    ranks = {model.name: rank for rank, model in enumerate(ev.models, 1)}
    cost = ev.settings.cost_metric if ev.models[0].ranked_by == "cost" else None
    deciding = cost or accuracy
    names = _other_metrics(ev, deciding)
    ends = _axis([model.metrics[deciding.name] for model in ev.models], deciding)
    rows = [
        [
            _name_cell(ev, model, ranks),
            value_cell(model.metrics[deciding.name], deciding, interval=True),
            dot_cell(model.metrics[deciding.name], deciding, ends=ends),
            *metric_cells(ev, model.metrics, names),
            Cell(_ranks_text(model.beats, ranks)) if model.beats else Cell("none", tone="muted"),
        ]
        for model in ev.models
    ]
    axis = " to ".join(exact(end) if cost else f"{end:.0%}" for end in ends)
    columns = [
        Column("Model", "name", 1.9),
        Column(deciding.title, weight=1.5, sub=f"{level_text(ev)} interval"),
        Column("", "chart", 1.2, axis),
        *(Column(both_names(ev, name), weight=1.5) for name in names),
        Column("Significantly better than", "text", 1.5, decides=True),
    ]
    order, test = "most accurate", "McNemar's exact test, with Holm's adjustment for all pairs"
    if cost:
        order, test = "cheapest", "the paired difference in cost, adjusted for all pairs"
    lead = (
        f"The models are judged on the same rows, and the {order} is first. The last column lists "
        f"the models that each one beats, by {test}. A model can beat another though their "
        "intervals overlap, because the test compares them row by row."
    )
    differing = list(_recall_tables(ev, ranks, limits))
    same = "The models do not differ significantly in the recall of any class."
    return [Table(columns, rows, lead=[lead], notes=[] if differing else [same]), *differing]


def _other_metrics(ev: Evaluation, deciding: Metric) -> list[str]:
    """Up to three metrics: those that the user asked for, and then the usual ones."""
    asked = [name for name in map(str, ev.settings.metrics) if name in ev.models[0].metrics]
    usual = ["recall", "specificity", "f1"] if ev.positive is not None else headline_metrics(ev)[1:]
    return [name for name in dict.fromkeys([*asked, *usual]) if name != deciding.name][:3]


def _axis(estimates: Sequence[Estimate], metric: Metric) -> tuple[float, float]:
    """The round ends of an axis that holds every model's interval."""
    ends = [end for estimate in estimates for end in (estimate.low, estimate.high)]
    if not metric.percent:
        return 0, round_up(max(ends))
    return math.floor(20 * min(ends)) / 20, math.ceil(20 * max(ends)) / 20


def _name_cell(ev: Evaluation, model: Ranked, ranks: dict[str, int]) -> Cell:
    is_main_model = model.name == model_names(ev)[0]
    text = f"{ranks[model.name]}. {clipped(printable(model.name), 60)}"
    return Cell(text, "subject of this report" if is_main_model else "")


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
        beats = f"beats no. {_ranks_text(losers, ranks)}" if losers else ""
        return Cell(percent(value), beats, value, low_is_bad=True)

    differing = sorted(dict.fromkeys(label for _, label in beaten), key=spread, reverse=True)
    shown = differing[: limits.details]
    notes = [
        "Adjusted for all classes and pairs of models. The widest difference is first.",
        *limits.left_out(len(shown), len(differing), "classes"),
    ]
    for start in range(0, len(shown), _MOST_COLUMNS):
        labels = shown[start : start + _MOST_COLUMNS]
        columns = [Column("Model", "name", 1.5)]
        columns += [Column(ev.phrases.name(label)) for label in labels]
        rows = []
        for model in ev.models:
            name = replace(_name_cell(ev, model, ranks), sub="")
            rows.append([name, *(cell(model.name, label) for label in labels)])
        title = "Recall on the classes where they differ" if start == 0 else ""
        is_last = start + _MOST_COLUMNS >= len(shown)
        yield Table(columns, rows, title, notes=notes if is_last else [])
