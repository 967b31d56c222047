"""Findings about gaps between groups. A gap is one only if it survives correction."""

from collections.abc import Iterator

from confusion._base.text import amount, decimal, listing, percent, plural
from confusion._counts.groups import key_text
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import Disparity, Gap
from confusion._result.phrases import columns, quote, rate
from confusion._result.records import Finding, finding

FOUR_FIFTHS = 0.8
_WORTH_A_RATIO = 1.15
_SUBJECTS = {
    "false_positive_rate": "False alarms (Type I) are",
    "false_negative_rate": "Misses (Type II) are",
    "error_rate": "Errors are",
    "micro(false_negative_rate)": "Missed labels are",
    "micro(false_positive_rate)": "Wrong labels are",
    "selection_rate": "The favourable prediction is",
}


def under_four_fifths(gap: Gap) -> bool:
    return gap.ratio.value < FOUR_FIFTHS - 1e-12  # 0.4 / 0.5 must not round to under


def _ends(disparity: Disparity) -> tuple[Gap, Gap]:
    assert disparity.clearest is not None
    by_key = {gap.key: gap for gap in disparity.gaps}
    return by_key[disparity.clearest[0]], by_key[disparity.clearest[1]]


def _rate(ev: Evaluation, gap: Gap) -> str:
    return f"{rate(gap.estimate.value, ev.rows.counted)} ({gap.support})"


def _adverse(disparity: Disparity) -> list[Gap]:
    if disparity.metric != "selection_rate":
        return []
    found = [gap for gap in disparity.gaps if gap.significant and under_four_fifths(gap)]
    return sorted(found, key=lambda gap: gap.ratio.value)


def _without_repeats(found: list[Disparity]) -> list[Disparity]:
    """Crossed groups repeat what their columns show, so they speak only where those are silent."""
    alone = {each.metric for each in found if len(each.by) == 1}
    return [each for each in found if len(each.by) == 1 or each.metric not in alone]


def gaps(ev: Evaluation) -> list[Finding]:
    def width(disparity: Disparity) -> float:
        high, low = _ends(disparity)
        return high.estimate.low - low.estimate.high

    found = _without_repeats([each for each in ev.disparities if each.clearest])
    found = sorted((each for each in found if not _adverse(each)), key=width, reverse=True)
    # The widest gap of each breakdown comes before the second of any.
    turn = [sum(other.by == each.by for other in found[:i]) for i, each in enumerate(found)]
    return [_gap(ev, found[i]) for i in sorted(range(len(found)), key=turn.__getitem__)]


def _gap(ev: Evaluation, disparity: Disparity) -> Finding:
    """It leads with the pair that has most evidence, which need not hold the highest rate."""
    high, low = _ends(disparity)
    names = [quote(key_text(gap.key)) for gap in (high, low)]
    ratio = high.estimate.value / low.estimate.value if low.estimate.value else 0
    claim = f"more common for {names[0]} than for {names[1]}"
    if ratio >= _WORTH_A_RATIO:
        claim = f"{decimal(ratio, 1)} times as common for {names[0]} as for {names[1]}"
    detail = f"{_rate(ev, high)} against {_rate(ev, low)}, by {columns(disparity.by)}."
    judged = (gap for gap in disparity.gaps if gap.estimate.defined and not gap.small)
    top = max(judged, key=lambda gap: gap.estimate.value)
    if top.estimate.value > high.estimate.value:
        detail += f" The highest is {quote(key_text(top.key))}, at {_rate(ev, top)}."
    return finding("group_gap", f"{_SUBJECTS[disparity.metric]} {claim}:", detail)


def impact(ev: Evaluation) -> Iterator[Finding]:
    for disparity in _without_repeats([each for each in ev.disparities if _adverse(each)]):
        assert ev.settings.favourable is not None
        worst, *rest = _adverse(disparity)
        best = next(gap for gap in disparity.gaps if gap.key == disparity.reference)
        more = f" Also under four fifths: {plural(len(rest), 'more group')}." if rest else ""
        yield finding(
            "impact_ratio",
            f"The favourable prediction reaches {quote(key_text(worst.key))} at "
            f"{decimal(worst.ratio.value, 2)} of the rate for {quote(key_text(best.key))}, "
            "under four fifths:",
            f"{_rate(ev, worst)} against {_rate(ev, best)}, by {columns(disparity.by)}.{more}",
        )


def small_groups(ev: Evaluation) -> Iterator[Finding]:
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
        f"{amount(len(small[by]))} of {plural(len(ev._breakdowns[by]), 'group')} by {columns(by)} "
        f"{'has' if len(small[by]) == 1 else 'have'} too few rows for some rate:",
        f"{listing(map(quote, small[by]), most=3)}. A rate needs {least}."
        + (
            f" In other breakdowns, that leaves out {plural(others, 'more group')}."
            if others
            else ""
        ),
    )
