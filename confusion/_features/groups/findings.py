"""Findings about gaps between groups. A gap is one only if it survives correction."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from confusion._base.text import amount, decimal, listing, percent, plural
from confusion._counts.groups import key_text
from confusion._counts.row_type import RowType
from confusion._result.evaluation import Breakdown, Evaluation
from confusion._result.gaps import OF_SELECTION, Disparity, Gap
from confusion._result.phrases import capital, columns, group, quote, rate
from confusion._result.records import Finding, Problem, finding, sighting
from confusion._result.summary import selecting

# These limits are ours. They only word and rank the gaps, and no simulation sets them.
_WORTH_A_RATIO = 1.15  # from this ratio on, a gap is worded as "so many times"
_FAR_LARGER = 2  # a group with so many times the rows of the best one is given beside it
_MOST_ON_TOP = 2  # only so many gaps rank above the model's overall errors
_GRAVE = 0.05  # and only if their whole interval is past this
_SUBJECTS = {
    "false_positive_rate": "false alarms",
    "false_negative_rate": "misses",
    "error_rate": "errors",
    "micro(false_negative_rate)": "misses",
    "micro(false_discovery_rate)": "wrong predictions",
    "micro(false_positive_rate)": "wrong labels",
}


class _Harm(NamedTuple):
    """The `worse` group fares worse than the `better` one, and the gap is at least `least_gap`."""

    least_gap: float
    disparity: Disparity
    worse: Gap
    better: Gap


def rate_with_counts(ev: Evaluation, gap: Gap) -> str:
    return f"{rate(gap.estimate.value, ev.rows.counted)} ({gap.support})"


def name_of(gap: Gap) -> str:
    return quote(key_text(gap.key))


def without_repeats(disparities: list[Disparity]) -> list[Disparity]:
    """Without those of crossed groups, for each metric that has one of a single column.

    Crossed groups mostly repeat what their columns show.
    """
    single_column_metrics = {
        disparity.metric for disparity in disparities if len(disparity.by) == 1
    }
    return [
        disparity
        for disparity in disparities
        if len(disparity.by) == 1 or disparity.metric not in single_column_metrics
    ]


def _harm(disparity: Disparity) -> _Harm:
    """The worst group against the reference, as in the table; or else the clearest pair."""
    assert disparity.clearest is not None
    lower_is_worse = disparity.metric in OF_SELECTION

    def disadvantage(gap: Gap) -> float:
        return -gap.difference.value if lower_is_worse else gap.difference.value

    worse_than_reference = [
        gap for gap in disparity.gaps if gap.significant and disadvantage(gap) > 0
    ]
    if worse_than_reference:
        worse = max(worse_than_reference, key=disadvantage)
        better = disparity.gap_of(disparity.reference)
    else:
        higher, lower = map(disparity.gap_of, disparity.clearest)
        worse, better = (lower, higher) if lower_is_worse else (higher, lower)
    return _Harm(disparity.difference.low, disparity, worse, better)


def _grave_and_lesser_harms(ev: Evaluation) -> tuple[list[_Harm], list[_Harm]]:
    """Both are sorted, widest gap first. Adverse impact has its own findings, so is left out."""
    significant = without_repeats([disparity for disparity in ev.disparities if disparity.clearest])
    harms = [_harm(disparity) for disparity in significant if not disparity.adverse]
    harms.sort(key=lambda harm: -harm.least_gap)
    grave_count = sum(harm.least_gap >= _GRAVE for harm in harms[:_MOST_ON_TOP])
    return harms[:grave_count], harms[grave_count:]


def gravest_gaps(ev: Evaluation) -> list[Finding]:
    grave, _ = _grave_and_lesser_harms(ev)
    return [_gap_finding(ev, harm) for harm in grave]


def further_gaps(ev: Evaluation) -> list[Finding]:
    _, lesser = _grave_and_lesser_harms(ev)
    return [_gap_finding(ev, harm) for harm in lesser]


def _gap_finding(ev: Evaluation, harm: _Harm) -> Finding:
    disparity = harm.disparity
    who = capital(group(disparity.by, harm.worse.key))
    compared = [gap for gap in disparity.gaps if gap.sets_a_gap]
    if disparity.metric in _SUBJECTS:
        headline = f"{who} has a higher rate of {_SUBJECTS[disparity.metric]}:"
        worst = max(compared, key=lambda gap: gap.estimate.value)
    else:
        headline = f"{who} is {selection_words(ev, disparity)} less often:"
        worst = min(compared, key=lambda gap: gap.estimate.value)
    detail = _contrast_sentence(ev, harm, compared)
    if worst.estimate.value != harm.worse.estimate.value:
        detail += f" The rate is {_rate_for_group(ev, worst)}, but that gap is less certain."
    base = finding("group_gap", headline, detail)
    errors = _SUBJECTS.get(disparity.metric)
    in_brief = (
        f"The rate of {errors} there is {rate_with_counts(ev, harm.worse)}, against "
        f"{_rate_for_group(ev, harm.better)}."
    )
    return sighting(base, Problem.of(disparity.metric, disparity.by, harm.worse.key), in_brief)


def _contrast_sentence(ev: Evaluation, harm: _Harm, compared: Sequence[Gap]) -> str:
    """The worse group's rate against the better one's, and against a far larger group's."""
    worse, better = harm.worse, harm.better
    worse_rate = rate_with_counts(ev, worse)
    # A ratio is given only where it is the one in the table.
    has_ratio = better.key == harm.disparity.reference and worse.ratio.value >= _WORTH_A_RATIO
    if has_ratio:
        contrast = f"{decimal(worse.ratio.value, 2)} times the {_rate_for_group(ev, better)}"
    else:
        contrast = f"against {_rate_for_group(ev, better)}"
    largest = max((gap for gap in compared if gap is not worse), key=lambda gap: gap.support.rows)
    if largest.support.rows >= _FAR_LARGER * better.support.rows:
        contrast = f"against {_rate_for_group(ev, largest)}, and {contrast}"
    comma = "," if contrast[0].isdigit() else ""  # so that two numbers do not run together
    return f"{worse_rate}{comma} {contrast}."


def _rate_for_group(ev: Evaluation, gap: Gap) -> str:
    return f"{rate_with_counts(ev, gap)} for {name_of(gap)}"


def selection_words(ev: Evaluation, disparity: Disparity) -> str:
    """What it is to be selected, in words that follow "is"."""
    if disparity.metric == "scoring_rate":
        return "scored above the median"
    if ev.row_type.has_truth and ev.settings.favourable is not None:
        return f"predicted {ev.phrases.label(ev.settings.favourable)}"
    return f"given {selecting(ev)}"


def small_groups(ev: Evaluation) -> Iterator[Finding]:
    """A finding that names the groups with too few rows, in the first breakdown that has any."""
    if ev.row_type is RowType.DECISION:
        return
    names_by_breakdown = _small_group_names(ev)
    if not names_by_breakdown:
        return
    (by, names), *further = names_by_breakdown.items()
    minimum = f"at least {plural(ev.settings.min_count or 1, 'row')}"
    if ev.settings.min_share:
        minimum += f", in a group with {percent(ev.settings.min_share)} of all rows"
    detail = f"{listing(map(quote, names), most=3)}. To be compared, a rate must rest on {minimum}."
    if further:
        further_count = sum(len(further_names) for _, further_names in further)
        detail += f" The same goes for {plural(further_count, 'group')} in other breakdowns."
    yield finding(
        "small_groups",
        f"{amount(len(names))} of {plural(len(ev.breakdowns[by]), 'group')} by {columns(by)} "
        f"{'has' if len(names) == 1 else 'have'} too few rows for some comparisons:",
        detail,
    )


def _small_group_names(ev: Evaluation) -> dict[Breakdown, list[str]]:
    """For each breakdown that has any, the groups in which some rate is small or undefined."""
    names: dict[Breakdown, list[str]] = {}
    for disparity in ev.disparities:
        names.setdefault(disparity.by, []).extend(
            key_text(gap.key) for gap in disparity.gaps if gap.small or not gap.estimate.defined
        )
    return {by: list(dict.fromkeys(repeated)) for by, repeated in names.items() if repeated}
