"""Each group's rates against the overall line, and its gap from the reference."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from confusion._base.text import (
    clipped,
    decimal,
    exact,
    listing,
    percent,
    plural,
)
from confusion._counts.groups import Key, key_text
from confusion._result.evaluation import Breakdown, Evaluation
from confusion._result.gaps import OF_SELECTION, Disparity, Gap
from confusion._result.phrases import points, quote, rate, span
from confusion._result.summary import level_text, unknown_rows
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    count_cell,
    dot_cell,
    round_up,
    sort_key,
)

_ERROR_TYPES = {
    "false_positive_rate": "false alarms, Type I",
    "false_negative_rate": "misses, Type II",
}
_ERROR_TYPES |= {
    f"micro({name})": f"{words}; of all labels" for name, words in _ERROR_TYPES.items()
}
_LONGEST_NAME = 160


def gaps_legend(ev: Evaluation) -> str:
    small = f"rests on fewer than {plural(ev.settings.min_count, 'row')}"
    if ev.settings.min_share:
        small += f", or its group has under {percent(ev.settings.min_share)} of all rows"
    best = (
        "the reference group (ref.), or else the best one"
        if ev.settings.reference
        else "the best group"
    )
    sentences = [
        f"Each dot is a group's rate with its {level_text(ev)} interval, and the dashed line is "
        "the rate over all rows.",
        f"A gap is in percentage points from {best}, with the ratio of the two rates beneath it.",
        "* The gap is statistically significant, after adjusting for the number of comparisons.",
        f"† The rate {small}. It is shown, but left out of comparisons.",
    ]
    if ev.positive is not None:
        sentences.insert(0, f"The positive class is {ev.phrases.label(ev.positive)}.")
    if unknown_rows(ev):
        sentences.append("Rows whose group was not recorded are never taken as the best group.")
    return " ".join(sentences)


def indices_to_show(disparities: Sequence[Disparity], most: int) -> list[int]:
    """Indices of the groups to show, into the `gaps` of any of these disparities.

    If all fit, that is all of them, in order. If not, the disparities take turns to name their
    worst group.
    """
    indices = range(len(disparities[0].gaps))
    if len(indices) <= most:
        return list(indices)
    rankings = [_worst_first(disparity) for disparity in disparities]
    in_turns = (ranking[rank] for rank in indices for ranking in rankings)
    return list(dict.fromkeys(in_turns))[:most]


def _worst_first(disparity: Disparity) -> list[int]:
    """Indices of the gaps, ranked by the kinder end of each interval. Small groups come last."""

    def badness(index: int) -> tuple[bool, float]:
        gap = disparity.gaps[index]
        at_least = -gap.difference.high if disparity.metric in OF_SELECTION else gap.estimate.low
        is_reliable = not gap.small and gap.estimate.defined
        return is_reliable, -1 if math.isnan(at_least) else at_least

    return sorted(range(len(disparity.gaps)), key=badness, reverse=True)


def has_named_reference(ev: Evaluation, disparity: Disparity) -> bool:
    """Whether the user named a reference group for any of the disparity's columns."""
    return not ev.settings.references(ev.reading.by).keys().isdisjoint(disparity.by)


def name_cell(key: Key) -> Cell:
    return Cell(clipped(key_text(key), _LONGEST_NAME))


def rows_cell(ev: Evaluation, by: Breakdown, key: Key) -> Cell:
    return count_cell(ev.breakdowns[by][key].row_count)


def rate_cells(
    ev: Evaluation, disparity: Disparity, gap: Gap, axis_end: float, is_bad: bool
) -> list[Cell]:
    """A group's rate in two cells: as a number over its counts, and as a dot over its interval."""
    definition = ev.definitions[disparity.metric]
    estimate = gap.estimate
    if is_bad:
        tone = "bad"
    elif gap.small or not estimate.defined:
        tone = "muted"
    else:
        tone = ""
    text = rate(estimate.value, ev.rows.counted)
    if gap.small and estimate.defined:
        text += "†"
    low_is_bad = disparity.metric in OF_SELECTION
    number = Cell(text, str(gap.support), sort_key(estimate.value), tone, low_is_bad=low_is_bad)
    overall = ev.metrics[disparity.metric].value
    chart = dot_cell(estimate, definition, line=overall, ends=(0, axis_end), tone=tone)
    if chart.dot:
        chart = replace(chart, sub=span(estimate, definition))
    return [number, chart]


def rate_axis_end(disparity: Disparity) -> float:
    """The round rate, at most 1, at which an axis that holds all the groups' intervals ends."""
    highs = [gap.estimate.high for gap in disparity.gaps if gap.estimate.defined]
    return min(round_up(max(highs, default=1)), 1)


def rate_axis_column(axis_end: float) -> Column:
    return Column("", "chart", 1.5, f"0 to {exact(round(100 * axis_end, 8))}%")


def rates_table(ev: Evaluation, disparities: Sequence[Disparity], limits: RowLimits) -> Table:
    """A row for each group of one breakdown, with three columns for each disparity."""
    first = disparities[0]
    axis_ends = [rate_axis_end(disparity) for disparity in disparities]
    headings = [
        Column("Group", "name", 1.95),
        Column("Objects" if ev.matching else "Rows", weight=0.9),
    ]
    for disparity, axis_end in zip(disparities, axis_ends, strict=True):
        title = ev.definitions[disparity.metric].title
        headings += [
            Column(title, weight=1.9, sub=_ERROR_TYPES.get(disparity.metric, "")),
            rate_axis_column(axis_end),
            Column("Gap", weight=0.85, sub="ratio"),
        ]
    rows = []
    for index in indices_to_show(disparities, limits.groups):
        key = first.gaps[index].key
        row = [name_cell(key), rows_cell(ev, first.by, key)]
        for disparity, axis_end in zip(disparities, axis_ends, strict=True):
            gap = disparity.gaps[index]
            is_bad = gap.significant and gap.estimate.value > ev.metrics[disparity.metric].value
            row += rate_cells(ev, disparity, gap, axis_end, is_bad)
            row.append(_gap_cell(ev, disparity, gap))
        rows.append(row)
    notes = limits.left_out(len(rows), len(first.gaps), "groups, worst first")
    for disparity in disparities:
        notes += _undefined_note(ev, disparity)
    lead = " ".join(_widest_gap_sentence(ev, disparity) for disparity in disparities)
    return Table(headings, rows, lead=[lead], notes=notes)


def _gap_cell(ev: Evaluation, disparity: Disparity, gap: Gap) -> Cell:
    if gap.key == disparity.reference:
        return Cell("ref." if has_named_reference(ev, disparity) else "best", sort=0, tone="muted")
    if not (gap.sets_a_gap and gap.difference.defined):
        return Cell()
    text = points(gap.difference.value, ev.definitions[disparity.metric], signed=True)
    ratio = f"{decimal(gap.ratio.value, 2)}×" if gap.ratio.defined else ""
    return Cell(text + ("*" if gap.significant else ""), ratio, sort_key(gap.difference.value))


def _widest_gap_sentence(ev: Evaluation, disparity: Disparity) -> str:
    definition = ev.definitions[disparity.metric]
    overall = f"{definition.title} is {percent(ev.metrics[disparity.metric].value)} overall."
    if not disparity.difference.defined:
        return f"{overall} Fewer than two groups can be compared."
    which = "The widest gap between two groups"
    if has_named_reference(ev, disparity):
        which = "The largest difference from the reference group"
    widest = ev.phrases.difference(disparity.difference, definition, corrected=True)
    chance = "" if disparity.clearest else ", which is not statistically significant"
    return f"{overall} {which} is {widest}{chance}."


def _undefined_note(ev: Evaluation, disparity: Disparity) -> Iterator[str]:
    gaps = [gap for gap in disparity.gaps if not gap.estimate.defined]
    if gaps:
        names = listing((quote(key_text(gap.key)) for gap in gaps), most=3)
        title = ev.definitions[disparity.metric].title
        yield f"{title} is undefined for {names}: {gaps[0].estimate.reason}."
