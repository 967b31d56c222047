"""Selection rates and impact ratios: of each breakdown and, with no truth, of each decision."""

from dataclasses import dataclass

from confusion._base.text import decimal, plural
from confusion._metrics.composite import in_sentence
from confusion._metrics.rates import selection_rate
from confusion._options.settings import MIN_COUNT
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import Disparity, Gap
from confusion._result.phrases import capital, columns
from confusion._result.summary import impact_text, level_text, selecting
from confusion._stats.subjects import Subjects
from confusion.report._sections.confusions import rows_title
from confusion.report._sections.gaps import (
    chosen,
    is_named,
    name_cell,
    rate_cells,
    rows_cell,
    scale_column,
    scale_of,
)
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    count_cell,
    dot_cell,
    sort_key,
    value_cell,
)

_FOUR_FIFTHS = (
    "Under four fifths (0.8) is the rule of thumb by which US agencies take a ratio as evidence of "
    "adverse impact; it settles nothing by itself."
)


@dataclass(frozen=True)
class SelectionView:
    leads: list[str]
    tables: list[Table]


def selection_view(ev: Evaluation, room: RowLimits) -> SelectionView | None:
    """The body of a report with no truth."""
    if not ev.rows.counted:
        return None
    tables = [selection_table(ev, each, room) for each in ev.disparities]
    key = (
        f"Each rate has its {level_text(ev)} interval, and the dashed line is all rows. * The gap "
        "from the reference is more than chance explains, after correction for the number of "
        f"comparisons, which the ratios' intervals have too. † Under {_few(ev):,} rows, so that a "
        "few of them move the ratio far"
    )
    if ev.settings.min_share:
        key += "; or too small a share."
    leads = [_meaning(ev, ev.disparities[0]), key.removesuffix(".") + "."] if tables else []
    return SelectionView(leads, [*tables, _decisions(ev, room)])


def _few(ev: Evaluation) -> int:
    return ev.settings.min_count or MIN_COUNT


def _meaning(ev: Evaluation, disparity: Disparity) -> str:
    title = in_sentence(ev.definitions[disparity.metric].title)
    whose = "the reference group's" if ev.settings.reference else "the highest group's"
    return (
        f"The {title} is the share of a group with {selecting(ev)}. The impact ratio divides it by "
        f"{whose}. {_FOUR_FIFTHS}"
    )


def selection_table(ev: Evaluation, disparity: Disparity, room: RowLimits) -> Table:
    top, rows = scale_of(disparity), []
    for gap in (disparity.gaps[i] for i in chosen([disparity], room.categories)):
        is_bad = gap.under_four_fifths and not gap.small
        rows.append(
            [
                name_cell(gap.key),
                rows_cell(ev, disparity.by, gap.key),
                *rate_cells(ev, disparity, gap, top, is_bad),
                *_ratio_cells(ev, disparity, gap),
            ]
        )
    headings = [
        Column("Group", "name", 2.4),
        Column("Rows", weight=0.9),
        Column(ev.definitions[disparity.metric].title, weight=1.75),
        scale_column(top),
        Column("Impact ratio", weight=1.5),
        Column("Note", "text", 2.4),
    ]
    notes = room.left_out(len(rows), len(disparity.gaps), "groups, least favoured first")
    if ev.row_type.has_truth:
        lead = _meaning(ev, disparity)
        return Table(
            headings,
            rows,
            f"Selection rates and impact ratios by {columns(disparity.by)}",
            [lead],
            notes,
        )
    if unknown := sum(gap.support.rows for gap in disparity.gaps if gap.unknown):
        notes.append(f"In an unknown category, and so in no ratio: {plural(unknown, 'row')}.")
    return Table(headings, rows, f"By {columns(disparity.by)}", notes=notes)


def _ratio_cells(ev: Evaluation, disparity: Disparity, gap: Gap) -> list[Cell]:
    ratio, under = gap.ratio, gap.under_four_fifths
    if not ratio.defined:
        return [Cell("none", tone="muted"), Cell(ratio.reason or "", tone="muted")]
    mark = "under four fifths" if under else ""
    if gap.key == disparity.reference:
        mark = "reference" if is_named(ev, disparity) else "highest rate"
    tone = "bad" if under else ""
    if gap.small:
        tone = "muted"
    is_few = gap.small or gap.support.rows < _few(ev)
    ends = f"{decimal(ratio.low, 2)} to {decimal(ratio.high, 2)}" if ratio.low < ratio.high else ""
    value = impact_text(gap)
    if gap.significant:
        value += "*"
    if is_few:
        value += "†"
    return [Cell(value, ends, sort_key(ratio.value), tone, low_is_bad=True), Cell(mark, tone=tone)]


def _decisions(ev: Evaluation, room: RowLimits) -> Table:
    decisions = ev.overall.by_label
    labels = sorted(ev.labels, key=lambda k: -decisions.against_rest(k).tp)[: room.classes]
    counts = list(map(decisions.against_rest, labels))
    names = {label: ev.phrases.name(label) for label in labels}
    if ev.reading.score:
        names = {
            k: capital(selecting(ev).partition(",")[0])
            if k == ev.settings.favourable
            else "The rest"
            for k in labels
        }
    shares = ev.settings.estimator.estimates(selection_rate, Subjects(counts))
    rows = [
        [
            Cell(names[label]),
            count_cell(own.tp),
            value_cell(share, selection_rate, interval=True),
            dot_cell(share, selection_rate),
        ]
        for label, own, share in zip(labels, counts, shares, strict=True)
    ]
    headings = [
        Column("Decision", "name", 3),
        Column(rows_title(ev)),
        Column("Share", weight=1.5, sub=f"{level_text(ev)} interval"),
        Column("", "chart", 1.5, "0 to 100%"),
    ]
    return Table(
        headings, rows, "All rows", notes=room.left_out(len(rows), len(ev.labels), "decisions")
    )
