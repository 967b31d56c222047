"""Gaps between groups.

Each group's interval gets Bonferroni's correction for the pairs that are compared. Differences and
ratios are then made from those intervals (MOVER, in `_stats/contrast.py`). The combination is ours:
benchmarks/false_alarms.py measures how often it finds a gap among identical groups.
"""

import heapq
import math
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import product

from confusion._base.errors import InputError, suggestion
from confusion._base.labels import Label, spelling_key
from confusion._base.text import listing, quoted
from confusion._counts.groups import Key, key_text
from confusion._features.groups.standards import Standards
from confusion._metrics.types import Metric, Subject
from confusion._result.gaps import Disparity, Gap
from confusion._result.unknown import unknown_groups
from confusion._stats.contrast import divide, subtract
from confusion._stats.estimate import Estimate, bounded
from confusion._stats.subjects import Subjects
from confusion._stats.support import support

_CANDIDATES = 4  # groups from each end that are tried for the clearest gap


@dataclass(frozen=True, kw_only=True)
class _Roles:
    """The part that each group plays. `small` and `unknown` hold the reason why a group is so."""

    reference: Key | None
    is_reference_named: bool
    compared: Sequence[Key]
    small: Mapping[Key, str]
    unknown: Mapping[Key, str]
    pair_count: int  # how many comparisons share the chance of error


def compare_groups(
    metric: Metric,
    subjects: Mapping[Key, Subject],
    by: tuple[str, ...],
    standards: Standards,
    reference: Key | Label | None = None,
) -> Disparity:
    """Each group's difference from, and ratio to, a reference group; and the widest gap of all."""
    batch = Subjects(subjects.values())
    estimates = dict(zip(subjects, standards.estimator.estimates(metric, batch), strict=True))
    supports = {key: support(metric, subject) for key, subject in subjects.items()}
    small = standards.too_small(subjects, supports)
    roles = _roles(metric, estimates, small, by, standards, reference)

    # Every gap and ratio comes from these, so an interval excludes zero just when its gap is real.
    corrected_estimates = standards.for_pairs(roles.pair_count).estimates(metric, batch)
    corrected = dict(zip(subjects, corrected_estimates, strict=True))
    compared = {key: corrected[key] for key in roles.compared}

    def gap(key: Key) -> Gap:
        difference, ratio = _against_reference(key, corrected, roles, standards)
        return Gap(
            key=key,
            estimate=estimates[key],
            support=supports[key],
            difference=difference,
            ratio=ratio,
            small=key in small and key != roles.reference,
            unknown=key in roles.unknown,
            significant=key in compared and difference.excludes_zero,
        )

    pairs = _pairs_to_try(compared, roles)
    if pairs and roles.reference is not None:
        difference, clearest = _widest_difference(compared, pairs, metric)
        ratio = _lowest_ratio(compared, pairs)
    else:
        difference = ratio = Estimate(reason=_why_no_gap(estimates, small, roles.unknown))
        clearest = None
    return Disparity(
        metric=metric.name,
        by=by,
        difference=difference,
        ratio=ratio,
        gaps=tuple(map(gap, subjects)),
        reference=roles.reference,
        clearest=clearest,
    )


def _roles(
    metric: Metric,
    estimates: Mapping[Key, Estimate],
    small: Mapping[Key, str],
    by: tuple[str, ...],
    standards: Standards,
    wanted_reference: Key | Label | None,
) -> _Roles:
    """Choose the reference, and the groups that may set a gap."""
    sign = -1 if metric.better == "lower" else 1
    merit = {key: sign * estimate.value for key, estimate in estimates.items() if estimate.defined}
    large = [key for key in merit if key not in small]
    named = standards.named_references(by, list(estimates))
    if wanted_reference is not None:
        named = [_find_reference(wanted_reference, estimates, large)]
    lacking_category = unknown_groups(estimates)
    eligible = {key for key in large if key not in lacking_category}
    reference = _best_reference(merit, eligible, named)

    def is_set_aside(key: Key) -> bool:
        """Outside an audit, a group of unknown category still counts unless it fares best."""
        if key not in lacking_category or key == reference:
            return False
        return standards.excludes or reference is None or merit[key] > merit[reference]

    unknown = {key: "its category is unknown" for key in merit if is_set_aside(key)}
    compared = [key for key in merit if key == reference or not (key in small or key in unknown)]
    if named == [reference]:
        pair_count = len(compared) - 1
    else:  # a reference that is chosen for its value could have been any group
        pair_count = math.comb(len({*large, *compared}), 2)
    return _Roles(
        reference=reference,
        is_reference_named=named is not None and reference in named,
        compared=compared,
        small=small,
        unknown=unknown,
        pair_count=pair_count,
    )


def _best_reference(
    merit: Mapping[Key, float], eligible: Set[Key], named: list[Key] | None
) -> Key | None:
    """The best of the groups that are named, or else of those that are known and large enough."""
    if named is None:
        candidates = [key for key in merit if key in eligible]
    else:
        candidates = [key for key in named if key in merit]
    return max(candidates, key=lambda key: (key in eligible, merit[key]), default=None)


def _find_reference(
    reference: Key | Label, estimates: Mapping[Key, Estimate], large: list[Key]
) -> Key:
    """The key of the group that the caller named, which must be one of the `large` ones."""

    def spelled(key: Key) -> list[str | None]:
        return [None if part is None else spelling_key(part) for part in key]

    wanted = reference if isinstance(reference, tuple) else (reference,)
    if wanted in estimates:
        matches = [wanted]
    else:
        matches = [key for key in estimates if spelled(key) == spelled(wanted)]
    if len(matches) != 1:
        near = suggestion(key_text(wanted), map(key_text, estimates))
        raise InputError(f"There is no group {quoted(key_text(wanted))}. {near}")
    (key,) = matches
    if key not in large:
        raise InputError(
            f"{quoted(key_text(wanted))} cannot be the reference: "
            f"{estimates[key].reason or 'it is under min_count or min_share'}."
        )
    return key


def _against_reference(
    key: Key, corrected: Mapping[Key, Estimate], roles: _Roles, standards: Standards
) -> tuple[Estimate, Estimate]:
    """A group's difference from the reference, and its ratio to it."""
    if roles.reference is None:
        reference = Estimate(reason="no group can be the reference")
    else:
        reference = corrected[roles.reference]
    if key == roles.reference:
        ratio = divide(reference, reference)
        if ratio.defined:
            ratio = Estimate(1.0, 1.0, 1.0, "reference")
        return Estimate(0.0, 0.0, 0.0, "reference"), ratio
    why_excluded = roles.unknown.get(key) or roles.small.get(key)
    if standards.excludes and why_excluded:
        return Estimate(reason=why_excluded), Estimate(reason=why_excluded)
    return subtract(corrected[key], reference), divide(corrected[key], reference)


def _pairs_to_try(compared: Mapping[Key, Estimate], roles: _Roles) -> list[tuple[Key, Key]]:
    """The (higher, lower) pairs that could have the widest or the clearest gap."""
    highs, lows = _extremes(compared)
    if roles.reference is not None and roles.is_reference_named:
        pairs = []
        for key in {*highs, *lows}:
            pairs += [(key, roles.reference), (roles.reference, key)]
    else:
        pairs = list(product(highs, lows))
    # Sorted, so that ties are settled the same way in every run.
    return sorted(((higher, lower) for higher, lower in pairs if higher != lower), key=repr)


def _extremes(compared: Mapping[Key, Estimate]) -> tuple[list[Key], list[Key]]:
    """The highest and the lowest few groups, by value and by each end of the interval."""
    highs: dict[Key, None] = {}
    lows: dict[Key, None] = {}
    for end in ("value", "low", "high"):
        values = {key: getattr(estimate, end) for key, estimate in compared.items()}
        highs |= dict.fromkeys(heapq.nlargest(_CANDIDATES, values, key=values.__getitem__))
        lows |= dict.fromkeys(heapq.nsmallest(_CANDIDATES, values, key=values.__getitem__))
    return list(highs), list(lows)


def _widest_difference(
    compared: Mapping[Key, Estimate], pairs: Sequence[tuple[Key, Key]], metric: Metric
) -> tuple[Estimate, tuple[Key, Key] | None]:
    """The largest gap, and the pair with the strongest evidence of one, if any is significant.

    Every pair's interval holds at once, so the largest of their ends bound the largest gap.
    """
    gaps = {(higher, lower): subtract(compared[higher], compared[lower]) for higher, lower in pairs}
    value = max(gap.value for gap in gaps.values())
    low = max(gap.low for gap in gaps.values())
    high = max(gap.high for gap in gaps.values())
    span = metric.range[1] - metric.range[0]
    difference = bounded(value, (low, high), (0, span), "mover-bonferroni")
    evidence = {pair: gap.low / gap.value for pair, gap in gaps.items() if gap.low > 0}
    return difference, max(evidence, key=evidence.__getitem__, default=None)


def _lowest_ratio(compared: Mapping[Key, Estimate], pairs: Sequence[tuple[Key, Key]]) -> Estimate:
    """The smallest ratio of a lower value to a higher one, bounded as the largest gap is."""
    all_ratios = (divide(compared[lower], compared[higher]) for higher, lower in pairs)
    ratios = [ratio for ratio in all_ratios if ratio.defined and ratio.value >= 0]
    if not ratios or any(estimate.value < 0 for estimate in compared.values()):
        return Estimate(reason="every value is zero, or one is negative")
    value = min(ratio.value for ratio in ratios)
    low = min(ratio.low for ratio in ratios)
    high = min(ratio.high for ratio in ratios)
    return bounded(value, (low, high), (0, 1), "mover-bonferroni")


def _why_no_gap(
    estimates: Mapping[Key, Estimate], small: Collection[Key], unknown: Collection[Key]
) -> str:
    undefined = [key for key, estimate in estimates.items() if not estimate.defined]
    too_few_rows = [key for key in estimates if key in small and estimates[key].defined]
    reasons = [
        f"{reason} for {listing(quoted(key_text(key)) for key in keys)}"
        for reason, keys in (
            ("the metric is undefined", undefined),
            ("there are too few rows", too_few_rows),
            ("the category is unknown", unknown),
        )
        if keys
    ]
    return "; ".join(["fewer than two groups can be compared", *reasons])
