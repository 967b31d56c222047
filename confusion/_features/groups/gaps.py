"""Gaps between groups."""

import heapq
import math
from collections.abc import Collection, Mapping, Sequence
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


def compare_groups(
    metric: Metric,
    subjects: Mapping[Key, Subject],
    by: tuple[str, ...],
    standards: Standards,
    reference: Key | Label | None = None,
) -> Disparity:
    batch = Subjects(subjects.values())
    estimates = dict(zip(subjects, standards.estimator.estimates(metric, batch), strict=True))
    supports = {key: support(metric, subject) for key, subject in subjects.items()}
    small, sign = standards.too_small(subjects, supports), -1 if metric.better == "lower" else 1
    merit = {key: sign * each.value for key, each in estimates.items() if each.defined}
    large = [key for key in merit if key not in small]
    named = standards.named(by, list(subjects))
    if reference is not None:
        named = [_named(reference, estimates, large)]
    lacking = unknown_groups(subjects)
    base = _reference(merit, [key for key in large if key not in lacking], named)
    unknown = {
        key: "its category is unknown"
        for key in merit
        if key in lacking and key != base
        if standards.excludes or base is None or merit[key] > merit[base]
    }
    judged = [key for key in merit if key == base or not (key in small or key in unknown)]
    # A reference that is chosen for its value could have been any group.
    pairs = len(judged) - 1 if named == [base] else math.comb(len({*large, *judged}), 2)

    # Every gap and ratio comes from these, so an interval excludes zero just when its gap is real.
    sure = dict(zip(subjects, standards.for_pairs(pairs).estimates(metric, batch), strict=True))
    wide = {key: sure[key] for key in judged}
    highs, lows = _extremes(wide)
    contrasts = list(product(highs, lows))
    if base is not None and base in (named or ()):
        contrasts = [pair for k in {*highs, *lows} for pair in ((k, base), (base, k))]
    contrasts = sorted((pair for pair in contrasts if pair[0] != pair[1]), key=repr)

    against = Estimate(reason="no group can be the reference") if base is None else sure[base]

    def gap(key: Key) -> Gap:
        difference, ratio = subtract(sure[key], against), divide(sure[key], against)
        if key == base:
            difference = Estimate(0.0, 0.0, 0.0, "reference")
            ratio = Estimate(1.0, 1.0, 1.0, "reference") if ratio.defined else ratio
        elif standards.excludes and (why := unknown.get(key) or small.get(key)):
            difference = ratio = Estimate(reason=why)
        return Gap(
            key=key,
            estimate=estimates[key],
            support=supports[key],
            difference=difference,
            ratio=ratio,
            small=key in small and key != base,
            unknown=key in unknown,
            significant=key in wide and difference.excludes_zero,
        )

    difference = ratio = Estimate(reason=_why_no_gap(estimates, small, unknown))
    clearest = None
    if contrasts and base is not None:
        difference, ratio, clearest = _widest(wide, contrasts, metric)
    return Disparity(
        metric=metric.name,
        by=by,
        difference=difference,
        ratio=ratio,
        gaps=tuple(map(gap, subjects)),
        reference=base,
        clearest=clearest,
    )


def _reference(
    merit: Mapping[Key, float], candidates: list[Key], named: list[Key] | None
) -> Key | None:
    """The best of the groups that are named, or else of those that are known and large enough."""
    fit = set(candidates)
    choice = (
        [key for key in merit if key in fit] if named is None else [k for k in named if k in merit]
    )
    return max(choice, key=lambda key: (key in fit, merit[key]), default=None)


def _named(reference: Key | Label, estimates: Mapping[Key, Estimate], judged: list[Key]) -> Key:
    def spelled(key: Key) -> list[str | None]:
        return [None if part is None else spelling_key(part) for part in key]

    wanted = reference if isinstance(reference, tuple) else (reference,)
    found = (
        [wanted] if wanted in estimates else [k for k in estimates if spelled(k) == spelled(wanted)]
    )
    if len(found) != 1:
        near = suggestion(key_text(wanted), map(key_text, estimates))
        raise InputError(f"There is no group {quoted(key_text(wanted))}. {near}")
    if found[0] not in judged:
        raise InputError(
            f"{quoted(key_text(wanted))} cannot be the reference: "
            f"{estimates[found[0]].reason or 'it is under min_count or min_share'}."
        )
    return found[0]


def _extremes(wide: Mapping[Key, Estimate]) -> tuple[list[Key], list[Key]]:
    """The groups that could end the widest or the clearest gap, so that not all pairs are tried."""
    highs: dict[Key, None] = {}
    lows: dict[Key, None] = {}
    for end in ("value", "low", "high"):
        at = {key: getattr(estimate, end) for key, estimate in wide.items()}
        highs |= dict.fromkeys(heapq.nlargest(_CANDIDATES, at, key=at.__getitem__))
        lows |= dict.fromkeys(heapq.nsmallest(_CANDIDATES, at, key=at.__getitem__))
    return list(highs), list(lows)


def _widest(
    wide: Mapping[Key, Estimate], contrasts: Sequence[tuple[Key, Key]], metric: Metric
) -> tuple[Estimate, Estimate, tuple[Key, Key] | None]:
    """Every pair's interval holds at once, so the largest of their ends bound the largest gap."""
    gaps = {(a, b): subtract(wide[a], wide[b]) for a, b in contrasts}
    value, low, high = (
        max(getattr(g, end) for g in gaps.values()) for end in ("value", "low", "high")
    )
    span = metric.range[1] - metric.range[0]
    difference = bounded(value, (low, high), (0, span), "mover-bonferroni")

    ratios = [r for a, b in contrasts if (r := divide(wide[b], wide[a])).defined and r.value >= 0]
    ratio = Estimate(reason="every value is zero, or one is negative")
    if ratios and min(estimate.value for estimate in wide.values()) >= 0:
        value, low, high = (
            min(getattr(r, end) for r in ratios) for end in ("value", "low", "high")
        )
        ratio = bounded(value, (low, high), (0, 1), "mover-bonferroni")

    evidence = {pair: gap.low / gap.value for pair, gap in gaps.items() if gap.low > 0}
    return difference, ratio, max(evidence, key=evidence.__getitem__, default=None)


def _why_no_gap(
    estimates: Mapping[Key, Estimate], small: Collection[Key], unknown: Collection[Key]
) -> str:
    undefined = [key for key, estimate in estimates.items() if not estimate.defined]
    few = [key for key in estimates if key in small and estimates[key].defined]
    parts = [
        f"{what} for {listing(quoted(key_text(key)) for key in keys)}"
        for what, keys in (
            ("the metric is undefined", undefined),
            ("there are too few rows", few),
            ("the category is unknown", unknown),
        )
        if keys
    ]
    return "; ".join(["fewer than two groups can be compared", *parts])
