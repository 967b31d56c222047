"""Findings about who is selected.

The four-fifths rule is that of the US Uniform Guidelines on Employee Selection Procedures (1978).
"""

from collections.abc import Iterator
from dataclasses import replace

from confusion._base.text import listing, plural
from confusion._counts.row_type import RowType
from confusion._features.groups.findings import (
    name_of,
    rate_with_counts,
    selection_words,
)
from confusion._options.settings import MIN_COUNT
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import OF_SELECTION, Disparity, Gap
from confusion._result.phrases import capital, columns, group
from confusion._result.records import Finding, finding
from confusion._result.summary import impact_text, selecting, unknown_rows


def _under(disparity: Disparity) -> list[Gap]:
    """Every group under four fifths: the significant ones first, and then the lowest."""
    if disparity.metric not in OF_SELECTION:
        return []
    gaps = [gap for gap in disparity.gaps if gap.under_four_fifths]
    return sorted(gaps, key=lambda gap: (not gap.significant, gap.ratio.value))


def _impact_findings(ev: Evaluation) -> list[Finding]:
    """One for each breakdown with a group under four fifths. The first counts them all."""

    def gravity(disparity: Disparity) -> tuple[bool, int, float]:
        worst = _under(disparity)[0]
        return not worst.significant, len(disparity.by), worst.ratio.high

    disparities = sorted(filter(_under, ev.disparities), key=gravity)
    findings = [_impact_finding(ev, disparity) for disparity in disparities]
    if len(findings) > 1:
        counts = listing(f"{len(_under(d)):,} by {columns(d.by)}" for d in disparities)
        total = plural(sum(len(_under(d)) for d in disparities), "group")
        text = f"{findings[0].text} In all, {total} are under four fifths: {counts}."
        findings[0] = replace(findings[0], text=text)
    return findings


def under_four_fifths(ev: Evaluation) -> list[Finding]:
    """With a truth only the first, since errors need the room too."""
    findings = _impact_findings(ev)
    return findings[:1] if ev.row_type.has_truth else findings


def also_under(ev: Evaluation) -> list[Finding]:
    """The findings that `under_four_fifths` leaves out."""
    return _impact_findings(ev)[1:] if ev.row_type.has_truth else []


def _impact_finding(ev: Evaluation, disparity: Disparity) -> Finding:
    worst, *rest = _under(disparity)
    reference = disparity.gap_of(disparity.reference)
    detail = (
        f"This group is {selection_words(ev, disparity)} at a rate of "
        f"{rate_with_counts(ev, worst)}, against {rate_with_counts(ev, reference)} for "
        f"{name_of(reference)}."
    )
    if not worst.significant:
        detail += " The difference is not statistically significant."
    if rest:
        detail += f" Also under four fifths: {listing(map(_with_ratio, rest), most=3)}."
    return finding(
        "impact_ratio" if worst.significant else "unclear_ratio",
        f"{capital(group(disparity.by, worst.key))} has an impact ratio of "
        f"{impact_text(worst)}, which is under four fifths.",
        detail,
    )


def _with_ratio(gap: Gap) -> str:
    return f"{name_of(gap)} ({impact_text(gap)}{'' if gap.significant else ', not significant'})"


def no_ratios(ev: Evaluation) -> Iterator[Finding]:
    """Findings on why there is no impact ratio, lest page one say that nothing stands out."""
    if not (ev.row_type is RowType.DECISION and ev.rows.counted):
        return
    for disparity in ev.disparities:
        if not ev.metrics[disparity.metric].value:
            detail = "So there is no impact ratio."
            if disparity.metric == "scoring_rate":
                detail += " Half of the rows or more tie at the top."
            yield finding("no_ratios", f"No one has {selecting(ev)}.", detail)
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
        f"{capital(columns(disparity.by))} was not recorded for "
        f"{plural(gap.support.rows, ev.phrases.unit)}."
        for disparity, gap in _audited_gaps(ev)
        if gap.unknown
    ]
    if lacking:
        yield finding(
            "unknown_groups",
            f"Some impact ratios leave out {plural(unknown_rows(ev), ev.phrases.unit)}.",
            f"{' '.join(lacking)} The tables show their selection rates, but give them no ratio.",
        )


def groups_without_a_ratio(ev: Evaluation) -> Iterator[Finding]:
    """A finding on the groups that are too small for a ratio, the least often selected first."""
    if ev.row_type.has_truth:
        return
    small = [
        (len(disparity.by) > 1, gap.estimate.value, gap)
        for disparity in ev.disparities
        for gap in disparity.gaps
        if gap.small and not gap.unknown
    ]
    if not small:
        return
    gaps = [gap for *_, gap in sorted(small, key=lambda entry: entry[:2])]
    names = listing((f"{name_of(gap)} ({gap.support} selected)" for gap in gaps), most=3)
    verb = "are" if len(gaps) > 1 else "is"
    yield finding(
        "small_groups",
        f"{plural(len(gaps), 'small group')} {verb} left out of the impact ratios:",
        f"{names}. The tables give the reason for each.",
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
            f"The reference group, {name_of(gap)}, has only "
            f"{plural(gap.support.rows, ev.phrases.unit)}.",
            "Every impact ratio in its table depends on its selection rate.",
        )
