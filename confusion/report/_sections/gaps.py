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
from confusion._result.phrases import gap_with_interval, points, quote, rate, span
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

_WORDS = {"false_positive_rate": "false alarms, Type I", "false_negative_rate": "misses, Type II"}
_WORDS |= {f"micro({name})": f"{words}; of all labels" for name, words in _WORDS.items()}
_LONGEST_NAME = 160


def legend(ev: Evaluation) -> str:
    small = f"fewer than {plural(ev.settings.min_count, 'row')} behind this rate"
    if ev.settings.min_share:
        small += f", or under {percent(ev.settings.min_share)} of all rows"
    best = (
        "the reference (ref.) or else the best group" if ev.settings.reference else "the best group"
    )
    unknown = " Rows that lack a value are never the best group." if unknown_rows(ev) else ""
    of = "" if ev.positive is None else f"The positive class is {ev.phrases.label(ev.positive)}. "
    return (
        f"{of}Each dot has its {level_text(ev)} interval; the dashed line is all rows. Gaps are in "
        f"percentage points from {best}, with the ratio beneath. * A gap that chance does "
        f"not explain, after correction for the number of comparisons, which the intervals of "
        f"gaps and ratios have too. † Small: {small}. It is "
        f"shown, but is never the reference and sets no gap.{unknown}"
    )


def chosen(disparities: Sequence[Disparity], most: int) -> list[int]:
    """Every group, in order; or, where there is no room for all, the surest to be bad."""
    places = range(len(disparities[0].gaps))
    if len(places) <= most:
        return list(places)

    def badness(gap: Gap, metric: str) -> tuple[bool, float]:
        sure = -gap.difference.high if metric in OF_SELECTION else gap.estimate.low
        return not gap.small and gap.estimate.defined, -1 if math.isnan(sure) else sure

    ranked = [
        sorted(places, key=lambda i: badness(each.gaps[i], each.metric), reverse=True)
        for each in disparities
    ]
    return list(dict.fromkeys(i for tier in zip(*ranked, strict=True) for i in tier))[:most]


def is_named(ev: Evaluation, disparity: Disparity) -> bool:
    """Whether the user had a say in its reference."""
    return not ev.settings.references(ev.reading.by).keys().isdisjoint(disparity.by)


def name_cell(key: Key) -> Cell:
    return Cell(clipped(key_text(key), _LONGEST_NAME))


def rows_cell(ev: Evaluation, by: Breakdown, key: Key) -> Cell:
    return count_cell(ev.breakdowns[by][key].row_count)


def rate_cells(ev: Evaluation, disparity: Disparity, gap: Gap, top: float, bad: bool) -> list[Cell]:
    define, value = ev.definitions[disparity.metric], gap.estimate.value
    tone = "bad" if bad else "muted" if gap.small or not gap.estimate.defined else ""
    text = rate(value, ev.rows.counted)
    if gap.small and gap.estimate.defined:
        text += "†"
    overall = ev.metrics[disparity.metric].value
    dot = dot_cell(gap.estimate, define, line=overall, ends=(0, top), tone=tone)
    return [
        Cell(
            text,
            str(gap.support),
            sort_key(value),
            tone,
            low_is_bad=disparity.metric in OF_SELECTION,
        ),
        replace(dot, sub=span(gap.estimate, define)) if dot.dot else dot,
    ]


def scale_of(disparity: Disparity) -> float:
    return min(
        round_up(max((g.estimate.high for g in disparity.gaps if g.estimate.defined), default=1)), 1
    )


def scale_column(top: float) -> Column:
    return Column("", "chart", 1.5, f"0 to {exact(round(100 * top, 8))}%")


def rates_table(ev: Evaluation, disparities: Sequence[Disparity], room: RowLimits) -> Table:
    by, tops = disparities[0].by, list(map(scale_of, disparities))
    headings = [Column("Group", "name", 1.95), Column("Rows", weight=0.9)]
    for each, top in zip(disparities, tops, strict=True):
        headings += [
            Column(ev.definitions[each.metric].title, weight=1.9, sub=_WORDS.get(each.metric, "")),
            scale_column(top),
            Column("Gap", weight=0.85, sub="ratio"),
        ]
    rows = []
    for i in chosen(disparities, room.groups):
        key = disparities[0].gaps[i].key
        row = [name_cell(key), rows_cell(ev, by, key)]
        for each, top in zip(disparities, tops, strict=True):
            gap = each.gaps[i]
            bad = gap.significant and gap.estimate.value > ev.metrics[each.metric].value
            row += [*rate_cells(ev, each, gap, top, bad), _gap_cell(ev, each, gap)]
        rows.append(row)
    notes = room.left_out(len(rows), len(disparities[0].gaps), "groups, worst first")
    notes += [note for each in disparities for note in _undefined(ev, each)]
    return Table(
        headings, rows, lead=[" ".join(_widest(ev, each) for each in disparities)], notes=notes
    )


def _gap_cell(ev: Evaluation, disparity: Disparity, gap: Gap) -> Cell:
    if gap.key == disparity.reference:
        return Cell("ref." if is_named(ev, disparity) else "best", sort=0, tone="muted")
    if not (gap.sets_a_gap and gap.difference.defined):
        return Cell()
    text = points(gap.difference.value, ev.definitions[disparity.metric], signed=True)
    ratio = f"{decimal(gap.ratio.value, 2)}×" if gap.ratio.defined else ""
    return Cell(text + ("*" if gap.significant else ""), ratio, sort_key(gap.difference.value))


def _widest(ev: Evaluation, disparity: Disparity) -> str:
    define = ev.definitions[disparity.metric]
    overall = (
        f"{define.title} is {rate(ev.metrics[disparity.metric].value, ev.rows.counted)} overall"
    )
    if not disparity.difference.defined:
        return f"{overall}; fewer than two groups can be compared."
    chance = "" if disparity.clearest else ", which chance could explain"
    return (
        f"{overall}; the widest gap is {gap_with_interval(disparity.difference, define)}{chance}."
    )


def _undefined(ev: Evaluation, disparity: Disparity) -> Iterator[str]:
    gaps = [gap for gap in disparity.gaps if not gap.estimate.defined]
    if gaps:
        names = listing((quote(key_text(gap.key)) for gap in gaps), most=3)
        title = ev.definitions[disparity.metric].title
        yield f"{title} is undefined for {names}: {gaps[0].estimate.reason}."
