"""Findings about gaps between groups. A gap is one only if it survives correction."""

from collections.abc import Iterator
from typing import NamedTuple

from confusion._base.text import amount, decimal, listing, percent, plural
from confusion._counts.groups import key_text
from confusion._counts.row_type import RowType
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import OF_SELECTION, Disparity, Gap
from confusion._result.phrases import capital, columns, group, quote, rate
from confusion._result.records import Finding, finding

_WORTH_A_RATIO = 1.15
_FAR_LARGER = 2  # a group with so many times the rows of the best one is given beside it
_MOST_ON_TOP = 2  # only so many rank above the model's overall errors
_GRAVE = 0.05  # and only if their whole interval is past this
_SUBJECTS = {
    "false_positive_rate": "false alarms (Type I)",
    "false_negative_rate": "misses (Type II)",
    "error_rate": "errors",
    "micro(false_negative_rate)": "missed labels",
    "micro(false_positive_rate)": "wrong labels",
}


class _Harm(NamedTuple):
    """One group fares worse than another, by at least so much."""

    least: float
    disparity: Disparity
    worse: Gap
    better: Gap


def with_counts(ev: Evaluation, gap: Gap) -> str:
    return f"{rate(gap.estimate.value, ev.rows.counted)} ({gap.support})"


def name_of(gap: Gap) -> str:
    return quote(key_text(gap.key))


def without_repeats(found: list[Disparity]) -> list[Disparity]:
    """Crossed groups repeat what their columns show, so they speak only where those are silent."""
    alone = {each.metric for each in found if len(each.by) == 1}
    return [each for each in found if len(each.by) == 1 or each.metric not in alone]


def _harm(disparity: Disparity) -> _Harm:
    """The worst group against the reference, as in the table; or else the clearest pair."""
    assert disparity.clearest is not None
    way = -1 if disparity.metric in OF_SELECTION else 1
    shown = [gap for gap in disparity.gaps if gap.significant and way * gap.difference.value > 0]
    if not shown:
        worse, better = map(disparity.gap_of, disparity.clearest[::way])
        return _Harm(disparity.difference.low, disparity, worse, better)
    worse = max(shown, key=lambda gap: way * gap.difference.value)
    return _Harm(disparity.difference.low, disparity, worse, disparity.gap_of(disparity.reference))


def _harms(ev: Evaluation) -> tuple[list[_Harm], list[_Harm]]:
    """The gravest and the others, each with the most harm first."""
    found = without_repeats([each for each in ev.disparities if each.clearest])
    harms = sorted((_harm(each) for each in found if not each.adverse), key=lambda h: -h.least)
    grave = sum(each.least >= _GRAVE for each in harms[:_MOST_ON_TOP])
    return harms[:grave], harms[grave:]


def gravest_gaps(ev: Evaluation) -> list[Finding]:
    return [_gap(ev, each) for each in _harms(ev)[0]]


def further_gaps(ev: Evaluation) -> list[Finding]:
    return [_gap(ev, each) for each in _harms(ev)[1]]


def _gap(ev: Evaluation, harm: _Harm) -> Finding:
    _, disparity, worse, better = harm
    who, way = capital(group(disparity.by, worse.key)), -1
    headline = f"{who} is {selected(disparity)} less often:"
    if disparity.metric in _SUBJECTS:
        headline, way = f"{who} has more {_SUBJECTS[disparity.metric]}:", 1

    def of(gap: Gap) -> str:
        return f"{with_counts(ev, gap)} for {name_of(gap)}"

    judged = [gap for gap in disparity.gaps if gap.sets_a_gap]
    largest = max((gap for gap in judged if gap is not worse), key=lambda gap: gap.support.rows)
    parts = [f"against {of(better)}"]
    # A ratio is given only where it is the one in the table.
    if better.key == disparity.reference and worse.ratio.value >= _WORTH_A_RATIO:
        parts = [f"{decimal(worse.ratio.value, 2)} times the {of(better)}"]
    if largest.support.rows >= _FAR_LARGER * better.support.rows:
        parts.insert(0, f"against {of(largest)}")
    comma = "," if parts[0][0].isdigit() else ""
    detail = f"{with_counts(ev, worse)}{comma} {', and '.join(parts)}."
    worst = max(judged, key=lambda gap: way * gap.estimate.value)
    if worst.estimate.value != worse.estimate.value:
        detail += f" On less evidence, it is {of(worst)}."
    return finding("group_gap", headline, detail)


def selected(disparity: Disparity) -> str:
    return "above the median" if disparity.metric == "scoring_rate" else "selected"


def small_groups(ev: Evaluation) -> Iterator[Finding]:
    if ev.row_type is RowType.DECISION:
        return
    small: dict[tuple[str, ...], dict[str, None]] = {}
    for disparity in ev.disparities:
        names = (
            key_text(gap.key) for gap in disparity.gaps if gap.small or not gap.estimate.defined
        )
        small.setdefault(disparity.by, {}).update(dict.fromkeys(names))
    by = next((by for by in small if small[by]), None)
    if by is None:
        return
    least = f"at least {plural(ev.settings.min_count or 1, 'row')} in its own denominator"
    if ev.settings.min_share:
        least += f", in a group with {percent(ev.settings.min_share)} of all rows"
    others = sum(map(len, small.values())) - len(small[by])
    yield finding(
        "small_groups",
        f"{amount(len(small[by]))} of {plural(len(ev.breakdowns[by]), 'group')} by {columns(by)} "
        f"{'has' if len(small[by]) == 1 else 'have'} too few rows for some rate:",
        f"{listing(map(quote, small[by]), most=3)}. A rate needs {least}."
        + (
            f" In other breakdowns, that leaves out {plural(others, 'more group')}."
            if others
            else ""
        ),
    )
