"""The days on which a series moved to another level, and how it varies between them.

Cuts are proposed by binary segmentation (Scott and Knott 1974). The way that they are then pruned,
and the constants, are ours. benchmarks/nights.py and benchmarks/searches.py simulate them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from confusion._base.numeric import np
from confusion._stats.variation import Readings, Variation, noise_between, variation_within

# A weekly pattern takes two cuts a week to describe. With far fewer, it stays variation.
_DAYS_FOR_EACH_CUT = 10
_FEWEST_PROPOSED, _MOST_PROPOSED = 2, 12
_MOST_CORRELATION = 0.8  # between one day and the next

# These four were chosen by benchmarks/nights.py.
_LEVEL_OF_A_STEP = 0.99999  # for each day on which a step could fall
SHORTEST_STEP = 3  # days, so that a weekend is none
_LONGEST_STRETCH = 14  # days, so that slow drift is not taken for variation
_OUTLYING = 4.5  # standard deviations of the other days


def changepoints(
    readings: Readings,
    level: float,
    confirms: Callable[[int, int, int], bool] = lambda start, cut, end: True,
    shortest: int = 1,
) -> list[int]:
    """The positions at which a new level starts, each significant at this two-sided `level`.

    Too many cuts are proposed first, since a shift that is not yet cut would pass for variation
    and hide the others. Then the weakest is removed until all that remain stand out from the
    variation between them. `confirms` is a further test of a cut between two others, and no
    stretch has fewer than `shortest` days.
    """
    cuts = _proposed_cuts(readings, shortest)
    while cuts:
        cuts = _moved_to_best_places(readings, cuts, shortest)
        stretches = split(readings, cuts)
        variation = _variation_of_means(stretches)
        strengths = [  # over 1 is significant
            abs(before.mean - after.mean) / noise_between(before, after, variation, level)
            for before, after in pairwise(stretches)
        ]
        weakest = int(np.argmin(strengths))
        if strengths[weakest] > 1:
            edges = [0, *cuts, len(readings)]
            unconfirmed = [
                i for i, cut in enumerate(cuts) if not confirms(edges[i], cut, edges[i + 2])
            ]
            if not unconfirmed:
                break
            weakest = min(unconfirmed, key=strengths.__getitem__)
        del cuts[weakest]
    return cuts


def split(readings: Readings, cuts: Sequence[int]) -> list[Readings]:
    return [readings[start:end] for start, end in pairwise([0, *cuts, len(readings)])]


def _best_cut(readings: Readings, start: int, end: int, shortest: int) -> tuple[float, int]:
    """The largest sum of squares that one cut of these days explains, and where that cut is."""
    if end - start < 2 * shortest:
        return 0, start
    days = readings[start:end]
    rows_before = np.cumsum(days.rows)[:-1]
    rows_after = days.rows.sum() - rows_before
    surplus_before = np.cumsum(days.rows * (days.values - days.mean))[:-1]
    explained = surplus_before**2 * (1 / rows_before + 1 / rows_after)
    allowed = explained[shortest - 1 : len(days) - shortest]
    return float(allowed.max()), start + shortest + int(allowed.argmax())


def _proposed_cuts(readings: Readings, shortest: int) -> list[int]:
    """Add the best cut for as long as it explains more than sampling usually would."""
    most = min(max(len(readings) // _DAYS_FOR_EACH_CUT, _FEWEST_PROPOSED), _MOST_PROPOSED)
    cuts: list[int] = []
    while len(cuts) < most and len(readings) > 1:
        edges = pairwise([0, *cuts, len(readings)])
        explained, cut = max(_best_cut(readings, start, end, shortest) for start, end in edges)
        if explained <= 4 * readings.row_variance:  # two standard errors
            break
        cuts = sorted([*cuts, cut])
    return cuts


def _moved_to_best_places(readings: Readings, cuts: Sequence[int], shortest: int) -> list[int]:
    """Each cut moved to its best place between its neighbours."""
    edges = [0, *cuts, len(readings)]
    for i in range(1, len(edges) - 1):
        _, edges[i] = _best_cut(readings, edges[i - 1], edges[i + 1], shortest)
    return edges[1:-1]


def _variation_of_means(stretches: Sequence[Readings]) -> Variation:
    """The variation as it bears on a mean of many days, which is more where neighbours are alike.

    With a correlation r between one day and the next, the variance of a long mean is
    (1 + r) / (1 - r) times as large.
    """
    variation = variation_within(stretches)
    if not (variation.deviation and variation.is_measured):
        return variation
    residuals = [(stretch.values - stretch.mean) * np.sqrt(stretch.rows) for stretch in stretches]
    days = sum(map(len, residuals))
    squares = sum(float(part @ part) for part in residuals)
    correlation = sum(float(part[1:] @ part[:-1]) for part in residuals) / squares
    # Each mean that is fitted makes it read low by about this much (Kendall 1954).
    correlation += len(stretches) * (1 + 3 * max(correlation, 0)) / days
    correlation = min(max(correlation, 0), _MOST_CORRELATION)
    rows = sum(float(stretch.rows.sum()) for stretch in stretches)
    variance = squares / variation.freedom * days / rows  # of a day of the usual size
    from_correlation = variance * 2 * correlation / (1 - correlation)
    return replace(variation, deviation=math.sqrt(variation.deviation**2 + from_correlation))


def ordinary_variation(readings: Readings) -> Variation:
    """How days vary when nothing happens: without steps, slow drift, and rare outlying days."""
    stretches = _in_short_stretches([readings])
    variation = variation_within(stretches)
    if not variation.deviation:
        return variation
    steps = changepoints(readings, _LEVEL_OF_A_STEP, shortest=SHORTEST_STEP)
    stretches = _in_short_stretches(split(readings, steps))
    while (trimmed := _without_an_outlier(stretches)) is not None:
        stretches = trimmed
    return variation_within(stretches)


def _in_short_stretches(stretches: Sequence[Readings]) -> list[Readings]:
    """Split each stretch evenly, into parts of at most `_LONGEST_STRETCH` days."""
    short = []
    for stretch in stretches:
        parts = math.ceil(len(stretch) / _LONGEST_STRETCH)
        short += split(stretch, [len(stretch) * i // parts for i in range(1, parts)])
    return short


def _without_an_outlier(stretches: Sequence[Readings]) -> list[Readings] | None:
    """The stretches less their farthest day, or None if that day is no outlier.

    Days that are low again and again, such as weekends, hide each other, and so stay in.
    """
    distances = [np.abs(part.values - part.mean) * np.sqrt(part.rows) for part in stretches]
    i = int(np.argmax([distance.max() for distance in distances]))
    stretch = stretches[i]
    day = int(distances[i].argmax())
    if len(stretch) < 4:
        return None
    rest = stretch[[position for position in range(len(stretch)) if position != day]]
    trimmed = [*stretches[:i], rest, *stretches[i + 1 :]]
    variance = rest.row_variance / stretch.rows[day] + variation_within(trimmed).deviation ** 2
    is_outlier = abs(stretch.values[day] - rest.mean) > _OUTLYING * math.sqrt(variance)
    return trimmed if is_outlier else None
