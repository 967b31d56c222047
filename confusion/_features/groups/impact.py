"""Findings about who is selected.

The four-fifths rule is that of the US Uniform Guidelines on Employee Selection Procedures (1978).
"""

from collections.abc import Iterator

from confusion._base.text import amount, listing, plural
from confusion._counts.row_type import RowType
from confusion._features.groups.findings import (
    name_of,
    rate_with_counts,
    selection_words,
    without_repeats,
)
from confusion._options.settings import MIN_COUNT
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import FOUR_FIFTHS, Disparity, Gap
from confusion._result.phrases import capital, columns, group
from confusion._result.records import Finding, finding
from confusion._result.summary import impact_text, selecting, unknown_rows


def _adverse(ev: Evaluation) -> list[Disparity]:
    """The disparities with an adverse impact: single columns first, and then the lowest ratio."""
    adverse = [disparity for disparity in ev.disparities if disparity.adverse]
    if ev.row_type is not RowType.DECISION:
        adverse = without_repeats(adverse)
    return sorted(
        adverse, key=lambda disparity: (len(disparity.by), disparity.adverse[0].ratio.high)
    )


def under_four_fifths(ev: Evaluation) -> list[Finding]:
    """Every adverse impact; but with a truth only the first, since errors need the room too."""
    adverse = _adverse(ev)
    if ev.row_type is not RowType.DECISION:
        adverse = adverse[:1]
    return [_impact_finding(ev, disparity) for disparity in adverse]


def also_under(ev: Evaluation) -> list[Finding]:
    """The adverse impacts that `under_four_fifths` leaves out."""
    if ev.row_type is RowType.DECISION:
        return []
    return [_impact_finding(ev, disparity) for disparity in _adverse(ev)[1:]]


def _rate_against_reference(ev: Evaluation, disparity: Disparity, gap: Gap) -> str:
    reference = disparity.gap_of(disparity.reference)
    return (
        f"{rate_with_counts(ev, gap)} against {rate_with_counts(ev, reference)} "
        f"for {name_of(reference)}"
    )


def _impact_finding(ev: Evaluation, disparity: Disparity) -> Finding:
    worst, *rest = disparity.adverse
    rates = _rate_against_reference(ev, disparity, worst)
    detail = f"it is {selection_words(disparity)} at a rate of {rates}."
    if rest:
        also = listing((f"{name_of(gap)} ({impact_text(gap)})" for gap in rest), most=2)
        detail += f" Also under: {also}."
    return finding(
        "impact_ratio",
        f"{capital(group(disparity.by, worst.key))} has an impact ratio of "
        f"{impact_text(worst)}, under four fifths:",
        detail,
    )


def low_by_chance(ev: Evaluation) -> Iterator[Finding]:
    """Findings on ratios that are under four fifths, but not significantly so.

    An audit publishes such a ratio, so page one must not be silent on it.
    """
    if ev.row_type.has_truth:
        return
    for disparity in ev.disparities:
        lowest_reported = min((gap.ratio.value for gap in disparity.adverse), default=FOUR_FIFTHS)
        lower_still = [
            gap
            for gap in disparity.gaps
            if gap.under_four_fifths and gap.ratio.value < lowest_reported
        ]
        if not lower_still:
            continue
        worst = min(lower_still, key=lambda gap: gap.ratio.value)
        detail = f"{_rate_against_reference(ev, disparity, worst)}."
        if len(lower_still) > 1:
            detail += f" Also under four fifths: {plural(len(lower_still) - 1, 'more group')}."
        yield finding(
            "unclear_ratio",
            f"{capital(group(disparity.by, worst.key))} has an impact ratio of "
            f"{impact_text(worst)}, which chance could explain:",
            detail,
        )


def no_ratios(ev: Evaluation) -> Iterator[Finding]:
    """Findings on why there is no impact ratio, lest page one say that nothing stands out."""
    if not (ev.row_type is RowType.DECISION and ev.rows.counted):
        return
    for disparity in ev.disparities:
        if not ev.metrics[disparity.metric].value:
            detail = "So there is no impact ratio."
            if disparity.metric == "scoring_rate":
                detail += " Half of the rows or more tie at the top."
            yield finding("no_ratios", f"No row has {selecting(ev)}.", detail)
            return
        ratio_count = sum(gap.ratio.defined for gap in disparity.gaps)
        if ratio_count < 2 and len(disparity.by) == 1:
            why = disparity.ratio.reason or "the reference has a rate of zero"
            yield finding(
                "no_ratios", f"There is no impact ratio by {columns(disparity.by)}:", f"{why}."
            )


def _audited_gaps(ev: Evaluation) -> Iterator[tuple[Disparity, Gap]]:
    """Each group of each single column, where there is no truth."""
    if ev.row_type.has_truth:
        return
    for disparity in ev.disparities:
        if len(disparity.by) == 1:
            for gap in disparity.gaps:
                yield disparity, gap


def unknown_groups(ev: Evaluation) -> Iterator[Finding]:
    lacking = [
        f"{amount(gap.support.rows)} lack {columns(disparity.by)}"
        for disparity, gap in _audited_gaps(ev)
        if gap.unknown
    ]
    if lacking:
        yield finding(
            "unknown_groups",
            f"An unknown category leaves {plural(unknown_rows(ev), 'row')} out of some ratios:",
            f"{listing(lacking)}. They are counted and shown, and are never the reference.",
        )


def groups_without_a_ratio(ev: Evaluation) -> Iterator[Finding]:
    small = [gap for _, gap in _audited_gaps(ev) if gap.small and not gap.unknown]
    if not small:
        return
    names = listing(
        (f"{name_of(gap)} ({plural(gap.support.rows, 'row')})" for gap in small), most=3
    )
    crossed = ", for crossed groups too" if len(ev.reading.by) > 1 else ""
    yield finding(
        "small_groups",
        f"{plural(len(small), 'small group')} {'have' if len(small) > 1 else 'has'} no ratio:",
        f"{names}. The tables give each one's rate and the reason{crossed}.",
    )


def small_reference(ev: Evaluation) -> Iterator[Finding]:
    """A finding on the first reference group that has few rows."""
    references = [
        gap
        for disparity, gap in _audited_gaps(ev)
        if gap.key == disparity.reference and gap.support.rows < MIN_COUNT
    ]
    if references:
        gap = references[0]
        yield finding(
            "small_groups",
            f"The reference {name_of(gap)} has only {plural(gap.support.rows, 'row')}.",
            "Every ratio beside it rests on those.",
        )
