"""Trying every slice of one or two conditions, on tables of counts, for the few worth a test.

The screen and its constants are ours. benchmarks/searches.py measures how often the whole search
names a slice in noise, and how often it finds a planted one.

In every array of weights here, the first axis has the errors and then all rows.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from confusion._base.numeric import Floats, Mask, np
from confusion._result.slices_and_shifts import Condition
from confusion._stats.estimate import z_for
from confusion._stats.search import standing_out

MOST_CANDIDATES = 12
_MOST_OF_ALL = 0.5  # of the rows; a wider range says where the model is good, and not where bad
_WORTH_A_TEST = 3  # standard errors; no search is so small that less would survive its correction
_CHANCE_OF_A_NEEDLESS_CONDITION = 0.1  # shared among all the conditions
_VARIANTS_IN_A_TURN = 3  # slices of one column, after which other columns go first


class Cuts(NamedTuple):
    """A column's conditions. Its values fall into a few parts, such as the ranges between cuts.

    `parts` has a row for each condition, which says which of those parts meet it.
    """

    conditions: Sequence[Condition]
    parts: Mask

    @property
    def plain(self) -> Mask:
        """Which conditions can be paired: all but the ranges with two ends, which are pairs."""
        return np.array(
            [condition.low is None or condition.high is None for condition in self.conditions], bool
        )


class Tried(NamedTuple):
    """A slice, and by how many standard errors its error rate lies above that of the rest."""

    strength: float
    places: tuple[tuple[int, int], ...]  # the position of each column, and of its condition


def screen(
    cuts: Sequence[Cuts], tables: Mapping[tuple[int, int], Floats], unit: float
) -> tuple[int, list[Tried]]:
    """How many slices there are, and the strongest of each shape, strongest first.

    `cuts` has each column's conditions. `tables[i, j]` has the weights by the parts of columns i
    and j, and `tables[i, i]` by those of column i alone. `unit` is what one independent row weighs.
    """
    by_condition = [tables[i, i] @ column.parts.T / unit for i, column in enumerate(cuts)]
    overall = tables[0, 0].sum(axis=1) / unit
    # A second condition earns its place if it stands out within the first, and the other way round.
    plain_count = sum(int(column.plain.sum()) for column in cuts)
    least_gain = z_for(1 - _CHANCE_OF_A_NEEDLESS_CONDITION / plain_count)

    slice_count = sum(len(column.conditions) for column in cuts)
    strong: list[Tried] = []
    for i, column in enumerate(cuts):
        strong += _strong_singles(i, column, by_condition[i], overall, least_gain)
    for (i, j), table in tables.items():
        if i == j:
            continue
        firsts = np.flatnonzero(cuts[i].plain)
        seconds = np.flatnonzero(cuts[j].plain)
        in_both = cuts[i].parts[firsts] @ table @ cuts[j].parts[seconds].T / unit
        in_first = by_condition[i][:, firsts, None]
        in_second = by_condition[j][:, None, seconds]
        pair_count, strength = _pair_strengths(in_both, in_first, in_second, overall, least_gain)
        slice_count += pair_count
        strong += (
            Tried(float(strength[a, b]), ((i, int(firsts[a])), (j, int(seconds[b]))))
            for a, b in np.argwhere(strength > _WORTH_A_TEST)
        )
    return slice_count, _varied(_strongest_of_each_shape(strong, cuts))


def _strong_singles(
    column: int, cuts: Cuts, by_condition: Floats, overall: Floats, least_gain: float
) -> Iterator[Tried]:
    """The slices of one condition on this column that are worth a test."""
    errors, rows = by_condition
    all_errors, all_rows = overall
    range_positions = {
        (condition.low, condition.high): i
        for i, condition in enumerate(cuts.conditions)
        if not condition.values
    }
    is_value = np.array([bool(condition.values) for condition in cuts.conditions])
    is_tried = is_value | (rows <= _MOST_OF_ALL * all_rows)
    strength = standing_out(errors, rows, all_errors, all_rows)
    for i in np.flatnonzero(is_tried & (strength > _WORTH_A_TEST)).tolist():
        condition = cuts.conditions[i]
        if condition.low is not None and condition.high is not None:
            # A range with two ends must stand out within the range of either end alone.
            wider = [range_positions[condition.low, None], range_positions[None, condition.high]]
            gains = standing_out(errors[i], rows[i], errors[wider], rows[wider])
            if not (gains > least_gain).all():
                continue
        yield Tried(float(strength[i]), ((column, i),))


def _pair_strengths(
    in_both: Floats, in_first: Floats, in_second: Floats, overall: Floats, least_gain: float
) -> tuple[int, Floats]:
    """For the pairs of two columns' conditions: how many are tried, and the strength of each.

    The strength is 0 where a pair is not tried, or where one of its conditions adds too little.
    """
    errors, rows = in_both
    all_errors, all_rows = overall
    is_tried = (rows > 0) & (rows <= _MOST_OF_ALL * all_rows)
    first_gains = standing_out(errors, rows, *in_second) > least_gain
    second_gains = standing_out(errors, rows, *in_first) > least_gain
    strength = standing_out(errors, rows, all_errors, all_rows)
    return int(is_tried.sum()), np.where(is_tried & first_gains & second_gains, strength, 0)


def _strongest_of_each_shape(slices: Sequence[Tried], cuts: Sequence[Cuts]) -> list[Tried]:
    strongest: dict[object, Tried] = {}
    # Rounded, so that the last bits of a sum do not decide between equal slices.
    for tried in sorted(slices, key=lambda tried: (-round(tried.strength, 9), tried.places)):
        shape = tuple(_shape(cuts[column].conditions[i]) for column, i in tried.places)
        strongest.setdefault(shape, tried)
    return list(strongest.values())


def _shape(condition: Condition) -> object:
    """What slices that differ only in their cuts have in common."""
    return condition.column, condition.low is None, condition.high is None, condition.values


def _varied(ranked: Sequence[Tried]) -> list[Tried]:
    """Up to `MOST_CANDIDATES` of the slices, in the same order, from a variety of columns.

    One strong column has many variants, which must not crowd out the others.
    """
    uses: Counter[int] = Counter()
    turns = []
    for tried in ranked:
        columns = [column for column, _ in tried.places]
        turns.append(max(uses[column] for column in columns) // _VARIANTS_IN_A_TURN)
        uses.update(columns)
    chosen = sorted(range(len(ranked)), key=turns.__getitem__)[:MOST_CANDIDATES]
    return [ranked[i] for i in sorted(chosen)]
