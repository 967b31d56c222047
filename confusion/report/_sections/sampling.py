"""A labelled sample: each class's true size, the strata, and any judge."""

from collections.abc import Sequence
from dataclasses import dataclass

from confusion._base.text import UNDEFINED, amount, clipped, percent, plural, printable
from confusion._counts.groups import key_text
from confusion._counts.strata import Stratum
from confusion._features.sampling import judge_matrix
from confusion._metrics.accuracy import accuracy
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital
from confusion._result.sampling import POOLED, Judge, Sampling
from confusion._result.summary import level_text
from confusion.report._sections.matrix import MatrixView, matrix_view
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    count_cell,
    metric_cells,
    sort_key,
    value_cell,
)


@dataclass(frozen=True)
class SamplingView:
    tables: Sequence[Table]
    judge_matrix: MatrixView | None


def sampling_view(ev: Evaluation, limits: RowLimits) -> SamplingView | None:
    if not (ev.sampling and ev.sampling.strata):
        return None
    tables = [_totals_table(ev, ev.sampling, limits), _strata_table(ev.sampling, limits)]
    if not ev.sampling.judge:
        return SamplingView(tables, None)
    matrix = matrix_view(ev, judge_matrix(ev), ev.labels[:12])
    return SamplingView([*tables, _judge_table(ev, ev.sampling.judge)], matrix)


def _totals_table(ev: Evaluation, sampling: Sampling, limits: RowLimits) -> Table:
    rows = []
    for total in sampling.totals[: limits.classes]:
        size = total.estimate
        cells = [Cell(UNDEFINED, tone="muted"), Cell(), Cell()]
        if size.defined:
            share = size.value / sampling.population
            ends = f"{_rounded(size.low)} to {_rounded(size.high)}"
            cells = [
                Cell(_rounded(size.value), sort=sort_key(size.value)),
                Cell(ends),
                Cell(percent(share)),
            ]
        rows.append([Cell(ev.phrases.name(total.label)), *cells])
    columns = [
        Column("Actual class", "name", 1.5),
        Column(capital(clipped(printable(sampling.unit), 40))),
        Column(f"{level_text(ev)} interval", weight=1.8),
        Column("Share"),
    ]
    notes = limits.left_out(len(rows), len(sampling.totals), "classes")
    return Table(columns, rows, "The true size of each class", notes=notes)


def _rounded(size: float) -> str:
    return amount(round(size) if size >= 100 else round(size, 1))


def _strata_table(sampling: Sampling, limits: RowLimits) -> Table:
    has_dates = len({stratum.date for stratum in sampling.strata}) > 1
    unlabelled_first = sorted(sampling.strata, key=lambda stratum: bool(stratum.labelled))
    rows = [
        [
            Cell(
                key_text(stratum.key[:-1] if _is_pooled(stratum) else stratum.key),
                str(stratum.date) if has_dates else "",
            ),
            count_cell(stratum.size),
            count_cell(stratum.labelled, "" if stratum.labelled else "bad"),
            Cell(_rounded(stratum.size / stratum.labelled) if stratum.labelled else ""),
        ]
        for stratum in unlabelled_first[: limits.groups]
    ]
    titles = ("Size", "Labelled rows", "Each stands for")
    columns = [
        Column(capital(clipped(printable(", ".join(sampling.by)), 60)), "name", 2),
        *map(Column, titles),
    ]
    notes = limits.left_out(len(rows), len(sampling.strata), "strata")
    if any(map(_is_pooled, sampling.strata)):
        notes.append("Pairs of a prediction and a verdict that have few labelled rows are pooled.")
    return Table(columns, rows, "Strata", notes=notes)


def _judge_table(ev: Evaluation, judge: Judge) -> Table:
    rows = [
        [
            Cell(ev.definitions[name].title),
            value_cell(claimed, ev.definitions[name]),
            *metric_cells(ev, ev.metrics, [name]),
        ]
        for name, claimed in judge.metrics.items()
    ]
    columns = [
        Column("The model's", "name"),
        Column("By the judge alone"),
        Column("Corrected", sub=f"{level_text(ev)} interval"),
    ]
    notes = []
    if judge.agreement.defined:
        agreement = ev.phrases.with_interval(judge.agreement, accuracy)
        notes.append(f"The judge agrees with {agreement} of the trusted labels.")
    if judge.labels_saved is not None:
        alone = ev.phrases.with_interval(judge.trusted_alone, accuracy)
        saved = "The judge saved no labels."
        if judge.labels_saved:
            saved = (
                f"The judge saved about {plural(judge.labels_saved, 'label')}: so many more would "
                "be needed for as narrow an interval without it."
            )
        notes.append(f"The trusted labels alone give an accuracy of {alone}. {saved}")
    return Table(columns, rows, "The judge", notes=notes)


def _is_pooled(stratum: Stratum) -> bool:
    return stratum.key[-1] in POOLED
