"""Each group's rates against the overall line, and its gap from the reference."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from confusion._base.text import (
    UNDEFINED,
    clipped,
    decimal,
    exact,
    listing,
    percent,
    plural,
)
from confusion._counts.groups import Key, key_text
from confusion._features.groups.findings import under_four_fifths
from confusion._result.evaluation import Breakdown, Evaluation
from confusion._result.gaps import Disparity, Gap
from confusion._result.phrases import gap_with_interval, points, quote, rate, span
from confusion._result.summary import level_text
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

SELECTION = "selection_rate"
_WORDS = {"false_positive_rate": "false alarms, Type I", "false_negative_rate": "misses, Type II"}
_WORDS |= {f"micro({name})": f"{words}; of all labels" for name, words in _WORDS.items()}
_LONGEST_NAME = 160


def legend(ev: Evaluation) -> str:
    small = f"fewer than {plural(ev.settings.min_count, 'row')} behind this rate"
    if ev.settings.min_share:
        small += f", or under {percent(ev.settings.min_share)} of all rows"
    of = "" if ev.positive is None else f"The positive class is {ev._phrases.label(ev.positive)}. "
    return (
        f"{of}Each dot has its {level_text(ev)} interval; the dashed line is all rows. Gaps are in "
        "percentage points from the best group, with the ratio beneath. * A gap that chance does "
        f"not explain, after correction for the number of comparisons, which the intervals of "
        f"gaps and ratios have too. † Small: {small}. It is "
        "shown, but is never the reference and sets no gap."
    )


def chosen(disparities: Sequence[Disparity], most: int) -> list[int]:
    """Every group, in order; or, where there is no room for all, the surest to be bad."""
    places = range(len(disparities[0].gaps))
    if len(places) <= most:
        return list(places)

    def badness(gap: Gap, metric: str) -> tuple[bool, float]:
        sure = -gap.difference.high if metric == SELECTION else gap.estimate.low
        return not gap.small and gap.estimate.defined, -1 if math.isnan(sure) else sure

    ranked = [
        sorted(places, key=lambda i: badness(each.gaps[i], each.metric), reverse=True)
        for each in disparities
    ]
    return list(dict.fromkeys(i for tier in zip(*ranked, strict=True) for i in tier))[:most]


def name_cell(key: Key) -> Cell:
    return Cell(clipped(key_text(key), _LONGEST_NAME))


def _rows(ev: Evaluation, by: Breakdown, key: Key) -> Cell:
    return count_cell(ev._breakdowns[by][key]._rows)


def _rate_cells(
    ev: Evaluation, disparity: Disparity, gap: Gap, top: float, bad: bool
) -> list[Cell]:
    define, value = ev.definitions[disparity.metric], gap.estimate.value
    tone = "bad" if bad else "muted" if gap.small or not gap.estimate.defined else ""
    text = rate(value, ev.rows.counted) + "†" * (gap.small and gap.estimate.defined)
    overall = ev.metrics[disparity.metric].value
    dot = dot_cell(gap.estimate, define, line=overall, ends=(0, top), tone=tone)
    return [
        Cell(text, str(gap.support), sort_key(value), tone),
        replace(dot, sub=span(gap.estimate, define)) if dot.dot else dot,
    ]


def _scale(disparity: Disparity) -> float:
    return min(
        round_up(max((g.estimate.high for g in disparity.gaps if g.estimate.defined), default=1)), 1
    )


def _scale_column(top: float) -> Column:
    return Column("", "chart", 1.5, f"0 to {exact(round(100 * top, 8))}%")


def rates_table(ev: Evaluation, disparities: Sequence[Disparity], room: RowLimits) -> Table:
    by, tops = disparities[0].by, list(map(_scale, disparities))
    headings = [Column("Group", "name", 1.95), Column("Rows", weight=0.9)]
    for each, top in zip(disparities, tops, strict=True):
        headings += [
            Column(ev.definitions[each.metric].title, weight=1.9, sub=_WORDS.get(each.metric, "")),
            _scale_column(top),
            Column("Gap", weight=0.85, sub="ratio"),
        ]
    rows = []
    for i in chosen(disparities, room.groups):
        key = disparities[0].gaps[i].key
        row = [name_cell(key), _rows(ev, by, key)]
        for each, top in zip(disparities, tops, strict=True):
            gap = each.gaps[i]
            bad = gap.significant and gap.estimate.value > ev.metrics[each.metric].value
            row += [*_rate_cells(ev, each, gap, top, bad), _gap_cell(ev, each, gap)]
        rows.append(row)
    notes = room.left_out(len(rows), len(disparities[0].gaps), "groups, worst first")
    notes += [note for each in disparities for note in _undefined(ev, each)]
    return Table(
        headings, rows, lead=[" ".join(_widest(ev, each) for each in disparities)], notes=notes
    )


def _gap_cell(ev: Evaluation, disparity: Disparity, gap: Gap) -> Cell:
    if gap.key == disparity.reference:
        return Cell("best", sort=0, tone="muted")
    if gap.small or not gap.difference.defined:
        return Cell()
    text = points(gap.difference.value, ev.definitions[disparity.metric], signed=True)
    ratio = f"{decimal(gap.ratio.value, 2)}×" if gap.ratio.defined else ""
    return Cell(text + "*" * gap.significant, ratio, sort_key(gap.difference.value))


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


def selection_table(ev: Evaluation, disparity: Disparity, room: RowLimits) -> Table:
    assert ev.settings.favourable is not None
    top, rows = _scale(disparity), []
    for gap in (disparity.gaps[i] for i in chosen([disparity], room.groups)):
        under, ratio = under_four_fifths(gap), gap.ratio
        mark = "most favoured" if gap.key == disparity.reference else "under four fifths" * under
        tone = "muted" if gap.small else "bad" * under
        value = decimal(min(ratio.value, 0.799) if under else ratio.value) + "*" * gap.significant
        ends = f"{decimal(ratio.low, 2)} to {decimal(ratio.high, 2)}" * (ratio.low < ratio.high)
        rows.append(
            [
                name_cell(gap.key),
                _rows(ev, disparity.by, gap.key),
                *_rate_cells(ev, disparity, gap, top, under and not gap.small),
                Cell(value if ratio.defined else UNDEFINED, ends, sort_key(ratio.value), tone),
                Cell(mark, tone=tone),
            ]
        )
    headings = [
        Column("Group", "name", 2.1),
        Column("Rows", weight=0.9),
        Column("Selection rate", weight=1.75),
        _scale_column(top),
        Column("Impact ratio", weight=1.9),
        Column("", "text", 2.3),
    ]
    lead = (
        f"The selection rate is the share predicted {ev._phrases.label(ev.settings.favourable)}, "
        "the favourable outcome. The impact ratio divides it by that of the most favoured group."
    )
    notes = room.left_out(len(rows), len(disparity.gaps), "groups, least favoured first")
    return Table(headings, rows, "Selection rates and impact ratios", [lead], notes)
