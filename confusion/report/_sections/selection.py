"""Selection rates and impact ratios: of each breakdown and, with no truth, of each decision."""

from dataclasses import dataclass

from confusion._base.labels import Label
from confusion._base.text import decimal, plural
from confusion._metrics.composite import in_sentence
from confusion._metrics.rates import selection_rate
from confusion._options.settings import MIN_COUNT
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import Disparity, Gap
from confusion._result.phrases import capital, columns
from confusion._result.summary import impact_text, level_text, selecting
from confusion._stats.subjects import Subjects
from confusion.report._sections.confusions import rows_title, units_title
from confusion.report._sections.gaps import (
    has_named_reference,
    indices_to_show,
    name_cell,
    rate_axis_column,
    rate_axis_end,
    rate_cells,
    rows_cell,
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

# The rule is from the Uniform Guidelines on Employee Selection Procedures (1978).
_FOUR_FIFTHS = (
    "US agencies take a ratio under four fifths (0.8) as evidence of adverse impact. It is a rule "
    "of thumb, and settles nothing by itself."
)


@dataclass(frozen=True)
class SelectionView:
    leads: list[str]
    tables: list[Table]


def selection_view(ev: Evaluation, limits: RowLimits) -> SelectionView | None:
    """The body of a report with no truth."""
    if not ev.rows.counted:
        return None
    tables = [selection_table(ev, disparity, limits) for disparity in ev.disparities]
    leads = [_meaning(ev, ev.disparities[0]), _legend(ev)] if ev.disparities else []
    return SelectionView(leads, [*tables, _decisions_table(ev, limits)])


def _legend(ev: Evaluation) -> str:
    or_share = ", or too small a share of the total" if ev.settings.min_share else ""
    return (
        f"Each rate has its {level_text(ev)} interval, and the dashed line is the overall rate. "
        "The ratios' intervals are adjusted for the number of comparisons. * The difference from "
        "the reference group is statistically significant. † The group has fewer than "
        f"{plural(_enough_rows(ev), ev.phrases.unit)}{or_share}, so its ratio is unstable."
    )


def _enough_rows(ev: Evaluation) -> int:
    """The number of rows under which a ratio is marked †, even where `min_count` is 0."""
    return ev.settings.min_count or MIN_COUNT


def _meaning(ev: Evaluation, disparity: Disparity) -> str:
    title = in_sentence(ev.definitions[disparity.metric].title)
    whose = "the reference group's" if ev.settings.reference else "the highest group's"
    return (
        f"The {title} is the share of a group with {selecting(ev)}. The impact ratio divides it by "
        f"{whose}. {_FOUR_FIFTHS}"
    )


def selection_table(ev: Evaluation, disparity: Disparity, limits: RowLimits) -> Table:
    axis_end = rate_axis_end(disparity)
    rows = []
    for index in indices_to_show([disparity], limits.categories):
        gap = disparity.gaps[index]
        is_bad = gap.under_four_fifths and not gap.small
        rows.append(
            [
                name_cell(gap.key),
                rows_cell(ev, disparity.by, gap.key),
                *rate_cells(ev, disparity, gap, axis_end, is_bad),
                *_ratio_cells(ev, disparity, gap),
            ]
        )
    headings = [
        Column("Group", "name", 2.4),
        Column(units_title(ev), weight=0.9),
        Column(ev.definitions[disparity.metric].title, weight=1.75),
        rate_axis_column(axis_end),
        Column("Impact ratio", weight=1.5),
        Column("Note", "text", 2.4, decides=True),
    ]
    notes = limits.left_out(len(rows), len(disparity.gaps), "groups, least favoured first")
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
        notes.append(f"The category was not recorded for {plural(unknown, ev.phrases.unit)}.")
    return Table(headings, rows, f"By {columns(disparity.by)}", notes=notes)


def _ratio_cells(ev: Evaluation, disparity: Disparity, gap: Gap) -> list[Cell]:
    """The impact ratio with its interval, and a remark on it."""
    ratio = gap.ratio
    if not ratio.defined:
        return [Cell("none", tone="muted"), Cell(f"left out: {ratio.reason}", tone="muted")]
    remark = "under four fifths" if gap.under_four_fifths else ""
    if gap.key == disparity.reference:
        remark = "reference" if has_named_reference(ev, disparity) else "highest rate"
    tone = "bad" if gap.under_four_fifths else ""
    if gap.small:
        tone = "muted"
    is_few = gap.small or gap.support.rows < _enough_rows(ev)
    ends = f"{decimal(ratio.low, 2)} to {decimal(ratio.high, 2)}" if ratio.low < ratio.high else ""
    value = impact_text(gap)
    if gap.significant:
        value += "*"
    if is_few:
        value += "†"
    return [
        Cell(value, ends, sort_key(ratio.value), tone, low_is_bad=True),
        Cell(remark, tone=tone),
    ]


def _decision_name(ev: Evaluation, label: Label) -> str:
    if not ev.reading.score:
        return ev.phrases.name(label)
    if label != ev.settings.favourable:
        return "The rest"
    without_median = selecting(ev).partition(",")[0]
    return capital(without_median)


def _decisions_table(ev: Evaluation, limits: RowLimits) -> Table:
    """How many of all rows got each decision, commonest first."""
    decisions = ev.overall.by_label
    # With no truth, `tp` is the number of rows with the decision.
    labels = sorted(ev.labels, key=lambda label: -decisions.against_rest(label).tp)
    shown = labels[: limits.classes]
    all_counts = [decisions.against_rest(label) for label in shown]
    shares = ev.settings.estimator.estimates(selection_rate, Subjects(all_counts))
    rows = [
        [
            Cell(_decision_name(ev, label)),
            count_cell(counts.tp),
            value_cell(share, selection_rate, interval=True),
            dot_cell(share, selection_rate),
        ]
        for label, counts, share in zip(shown, all_counts, shares, strict=True)
    ]
    headings = [
        Column("Decision", "name", 3),
        Column(rows_title(ev)),
        Column("Share", weight=1.5, sub=f"{level_text(ev)} interval"),
        Column("", "chart", 1.5, "0 to 100%"),
    ]
    return Table(
        headings,
        rows,
        "All decisions",
        notes=limits.left_out(len(rows), len(ev.labels), "decisions"),
    )
