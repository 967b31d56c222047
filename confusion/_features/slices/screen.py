"""Trying every slice of one or two conditions, on tables of counts, for the few worth a test."""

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


class Cuts(NamedTuple):
    """A column's conditions, and for each which of the column's few parts meet it."""

    conditions: Sequence[Condition]
    parts: Mask

    @property
    def plain(self) -> Mask:
        """All but the ranges with two ends, which are two conditions already."""
        return np.array([each.low is None or each.high is None for each in self.conditions], bool)


class Tried(NamedTuple):
    strength: float
    places: tuple[tuple[int, int], ...]  # each column, and its condition


def screen(
    cuts: Sequence[Cuts], tables: Mapping[tuple[int, int], Floats], unit: float
) -> tuple[int, list[Tried]]:
    """How many slices there are, and the strongest of each shape, strongest first.

    `tables` has the weight of the errors, and of all rows, by the parts of each pair of columns;
    or of one, under its place twice. `unit` is what one independent row weighs.
    """
    alone = [tables[i, i] @ each.parts.T / unit for i, each in enumerate(cuts)]
    overall = tables[0, 0].sum(axis=1) / unit
    # A second condition earns its place if it stands out within the first, and the other way round.
    earned = z_for(1 - 0.1 / sum(int(each.plain.sum()) for each in cuts))
    found = [t for i, each in enumerate(cuts) for t in _of_one(i, each, alone[i], overall, earned)]
    tried = sum(len(each.conditions) for each in cuts)
    for (i, j), table in ((pair, table) for pair, table in tables.items() if pair[0] != pair[1]):
        first, second = np.flatnonzero(cuts[i].plain), np.flatnonzero(cuts[j].plain)
        both = cuts[i].parts[first] @ table @ cuts[j].parts[second].T / unit
        strength = standing_out(both[0], both[1], *overall)
        is_tried = (both[1] > 0) & (both[1] <= _MOST_OF_ALL * overall[1])
        strength *= is_tried
        for part, whole in (alone[i][:, first, None], alone[j][:, None, second]):
            strength *= standing_out(both[0], both[1], part, whole) > earned
        tried += int(is_tried.sum())
        found += (
            Tried(float(strength[a, b]), ((i, int(first[a])), (j, int(second[b]))))
            for a, b in np.argwhere(strength > _WORTH_A_TEST)
        )
    best: dict[object, Tried] = {}
    for each in sorted(found, key=lambda each: (-round(each.strength, 9), each.places)):
        best.setdefault(tuple(_shape(cuts[i].conditions[c]) for i, c in each.places), each)
    return tried, _varied(list(best.values()))


def _of_one(place: int, cuts: Cuts, own: Floats, overall: Floats, earned: float) -> Iterator[Tried]:
    at = {(each.low, each.high): i for i, each in enumerate(cuts.conditions) if not each.values}
    is_value = np.array([bool(each.values) for each in cuts.conditions])
    strength = standing_out(own[0], own[1], *overall)
    strength *= is_value | (own[1] <= _MOST_OF_ALL * overall[1])
    for i in np.flatnonzero(strength > _WORTH_A_TEST).tolist():
        low, high = cuts.conditions[i].low, cuts.conditions[i].high
        wider = [] if low is None or high is None else [at[low, None], at[None, high]]
        if (standing_out(own[0, i], own[1, i], own[0, wider], own[1, wider]) > earned).all():
            yield Tried(float(strength[i]), ((place, i),))


def _shape(condition: Condition) -> object:
    """What slices that differ only in their cuts have in common."""
    return condition.column, condition.low is None, condition.high is None, condition.values


def _varied(ranked: Sequence[Tried]) -> list[Tried]:
    """One strong column has many variants, which must not crowd out the others."""
    uses: Counter[int] = Counter()
    turns = []
    for each in ranked:
        turns.append(max(uses[column] for column, _ in each.places) // 3)
        uses.update(column for column, _ in each.places)
    kept = sorted(range(len(ranked)), key=turns.__getitem__)[:MOST_CANDIDATES]
    return [ranked[i] for i in sorted(kept)]
