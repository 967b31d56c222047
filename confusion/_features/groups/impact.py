"""Findings about who is selected."""

from collections.abc import Iterator

from confusion._base.text import amount, listing, plural
from confusion._counts.row_type import RowType
from confusion._features.groups.findings import name_of, selected, with_counts, without_repeats
from confusion._options.settings import MIN_COUNT
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import FOUR_FIFTHS, Disparity, Gap
from confusion._result.phrases import capital, columns, group
from confusion._result.records import Finding, finding
from confusion._result.summary import impact_text, selecting, unknown_rows


def _adverse(ev: Evaluation) -> list[Disparity]:
    found = [each for each in ev.disparities if each.adverse]
    found = found if ev.row_type is RowType.DECISION else without_repeats(found)
    return sorted(found, key=lambda each: (len(each.by), each.adverse[0].ratio.high))


def _on_top(ev: Evaluation) -> int | None:
    """Where there is a truth, the model's errors need the room too."""
    return None if ev.row_type is RowType.DECISION else 1


def under_four_fifths(ev: Evaluation) -> list[Finding]:
    return [_impact(ev, each) for each in _adverse(ev)[: _on_top(ev)]]


def also_under(ev: Evaluation) -> list[Finding]:
    return [_impact(ev, each) for each in _adverse(ev)[_on_top(ev) or len(ev.disparities) :]]


def _against(ev: Evaluation, disparity: Disparity, gap: Gap) -> str:
    best = disparity.gap_of(disparity.reference)
    return f"{with_counts(ev, gap)} against {with_counts(ev, best)} for {name_of(best)}"


def _impact(ev: Evaluation, disparity: Disparity) -> Finding:
    worst, *rest = disparity.adverse
    also = listing((f"{name_of(gap)} ({impact_text(gap)})" for gap in rest), most=2)
    return finding(
        "impact_ratio",
        f"{capital(group(disparity.by, worst.key))} has an impact ratio of "
        f"{impact_text(worst)}, under four fifths:",
        f"it is {selected(disparity)} at a rate of {_against(ev, disparity, worst)}."
        + (f" Also under: {also}." if rest else ""),
    )


def low_by_chance(ev: Evaluation) -> Iterator[Finding]:
    """An audit publishes such a ratio, so page one must not be silent on it."""
    if ev.row_type.has_truth:
        return
    for disparity in ev.disparities:
        shown = min((gap.ratio.value for gap in disparity.adverse), default=FOUR_FIFTHS)
        if low := [g for g in disparity.gaps if g.under_four_fifths and g.ratio.value < shown]:
            worst = min(low, key=lambda gap: gap.ratio.value)
            more = (
                f" Also under four fifths: {plural(len(low) - 1, 'more group')}."
                if len(low) > 1
                else ""
            )
            yield finding(
                "unclear_ratio",
                f"{capital(group(disparity.by, worst.key))} has an impact ratio of "
                f"{impact_text(worst)}, which chance could explain:",
                f"{_against(ev, disparity, worst)}.{more}",
            )


def no_ratios(ev: Evaluation) -> Iterator[Finding]:
    """Or page one would say that nothing stands out."""
    if not (ev.row_type is RowType.DECISION and ev.rows.counted):
        return
    for each in ev.disparities:
        if not ev.metrics[each.metric].value:
            ties = (
                " Half of the rows or more tie at the top." if each.metric == "scoring_rate" else ""
            )
            yield finding(
                "no_ratios", f"No row has {selecting(ev)}.", f"So there is no impact ratio.{ties}"
            )
            return
        if sum(gap.ratio.defined for gap in each.gaps) < 2 and len(each.by) == 1:
            why = each.ratio.reason or "the reference has a rate of zero"
            yield finding(
                "no_ratios", f"There is no impact ratio by {columns(each.by)}:", f"{why}."
            )


def left_out(ev: Evaluation) -> Iterator[Finding]:
    if ev.row_type.has_truth:
        return
    alone = [each for each in ev.disparities if len(each.by) == 1]
    lacking = [
        f"{amount(gap.support.rows)} lack {columns(each.by)}"
        for each in alone
        for gap in each.gaps
        if gap.unknown
    ]
    if lacking:
        yield finding(
            "unknown_groups",
            f"An unknown category leaves {plural(unknown_rows(ev), 'row')} out of some ratios:",
            f"{listing(lacking)}. They are counted and shown, and are never the reference.",
        )
    if small := [gap for each in alone for gap in each.gaps if gap.small and not gap.unknown]:
        names = listing((f"{name_of(g)} ({plural(g.support.rows, 'row')})" for g in small), most=3)
        yield finding(
            "small_groups",
            f"{plural(len(small), 'small group')} {'have' if small[1:] else 'has'} no ratio:",
            f"{names}. The tables give each one's rate and the reason"
            + (", for crossed groups too" if len(ev.reading.by) > 1 else "")
            + ".",
        )
    few = [g for d in alone for g in d.gaps if g.key == d.reference and g.support.rows < MIN_COUNT]
    for gap in few[:1]:
        yield finding(
            "small_groups",
            f"The reference {name_of(gap)} has only {plural(gap.support.rows, 'row')}.",
            "Every ratio beside it rests on those.",
        )
