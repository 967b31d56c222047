"""Two models on the same rows. What tells them apart is the rows on which they differ."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Literal, NamedTuple, TypeAlias

from confusion._base.labels import NO_CLASS, Label
from confusion._base.numeric import Floats, Ints, np
from confusion._counts.cells import Cells
from confusion._counts.counts import OUTCOMES
from confusion._counts.paired import Paired, Triple
from confusion._metrics.accuracy import accuracy, error_rate
from confusion._metrics.averages import micro, weighted
from confusion._metrics.overlap import f1
from confusion._metrics.rates import false_negative_rate, precision, recall
from confusion._metrics.types import Metric
from confusion._stats import dirichlet
from confusion._stats.binomial import at_least, clopper_pearson, wilson
from confusion._stats.estimate import Ends
from confusion._stats.few_cells import BlockTable, FewCells
from confusion._stats.jackknife import Jackknife
from confusion._stats.proportions import cluster_effects, effective_size, kish_size, membership

McNemarMethod: TypeAlias = Literal["exact", "chi-squared", "corrected"]

_TRIPLES = list(product((True, False), repeat=3))
# For each model, which triples make up its tp, fp, fn and tn.
_OUTCOMES = [
    [[(t[0], t[model]) == outcome for t in _TRIPLES] for outcome in OUTCOMES] for model in (1, 2)
]
# These are the share of all rows that is right, or wrong: as recall, or misses, are of a class.
_OF_ALL_ROWS: Mapping[Metric, Metric] = {
    **dict.fromkeys([accuracy, weighted(recall), *map(micro, (precision, recall, f1))], recall),
    error_rate: false_negative_rate,
}


class Discordant(NamedTuple):
    """The share of the differing rows that favours the model, and their effective number."""

    share: float
    size: float
    clustered_p_value: float | None = None

    @staticmethod
    def of(cells: FewCells, gains: Floats, level: float) -> "Discordant":
        """`gains` says what a row of each cell does for the model against the baseline."""
        sides = cells.mixed(np.maximum([gains, -gains], 0))
        if not (whole := sides.weights.sum()):
            return Discordant(0.5, 0)
        share, independent = float(sides.weights[0, 0] / whole), float(kish_size(sides)[0])
        if not sides.blocks:
            return Discordant(share, independent)
        size = independent / float(np.squeeze(cluster_effects(sides, level)))
        # Clusters are never worth more than independent rows.
        p_value = max(_obuchowski(sides.blocks), Discordant(share, independent).p_value())
        found = Discordant(share, size)
        while (found.p_value() < 1 - level) != (p_value < 1 - level):
            # An interval of this size leaves out zero just when the test rejects.
            found = Discordant(share, found.size * (1.02 if p_value < 1 - level else 0.98))
        return found._replace(clustered_p_value=p_value)

    @staticmethod
    def in_accuracy(cells: Cells[Triple], level: float) -> "Discordant":
        gains = np.array([new - old for _, new, old in _TRIPLES], float)
        return Discordant.of(_right_or_wrong(cells), gains, level)

    def p_value(self, method: McNemarMethod = "exact") -> float:
        """Of the two-sided sign test or, with clusters, of Obuchowski's."""
        if self.clustered_p_value is not None:
            return self.clustered_p_value
        if not self.size:
            return 1.0
        larger = max(self.share, 1 - self.share) * self.size
        if method == "exact":
            return min(2 * at_least(larger, self.size, 0.5), 1.0)
        excess = max(2 * larger - self.size - (method == "corrected"), 0)
        return math.erfc(excess / math.sqrt(2 * self.size))


def _obuchowski(blocks: BlockTable) -> float:
    """The p-value of McNemar's test for clusters (Obuchowski 1998), from each block's net gain."""
    gains = blocks.weights[0] - blocks.weights[1]
    if not gains.any():
        return 1.0
    chi_squared = (1 - 1 / len(gains)) * gains.sum() ** 2 / (gains @ gains)
    return math.erfc(math.sqrt(chi_squared / 2))


def _right_or_wrong(cells: Cells[Triple]) -> FewCells:
    return FewCells.of_cells(cells.regroup(lambda k: (True, k[0] == k[1], k[0] == k[2])), _TRIPLES)


def _against_the_rest(cells: Cells[Triple], label: Label) -> FewCells:
    sides = cells.regroup(lambda k: (k[0] == label, k[1] == label, k[2] == label))
    return FewCells.of_cells(sides, _TRIPLES)


def difference_ends(metric: Metric, paired: Paired, label: Label | None, level: float) -> Ends:
    """The model's metric less the baseline's, of one class if there is a `label`."""
    occurring = list({**paired.predicted.by_class, **paired.baseline.by_class})
    matrices = []
    # An invalid answer is a miss and no false alarm, so it sets precision apart from recall.
    has_invalid = NO_CLASS in occurring
    if label is None and metric in _OF_ALL_ROWS and not (has_invalid and metric.recipe):
        metric, cells = _OF_ALL_ROWS[metric], _right_or_wrong(paired.tallies)
    elif label is None and (len(occurring) > 2 or has_invalid):
        return of_many_classes(metric, Jackknife([paired], level), level)
    elif label is None:
        cells, matrices = _against_the_rest(paired.tallies, occurring[0]), [paired.predicted]
    else:
        cells = _against_the_rest(paired.tallies, label)

    new, old = np.array(_OUTCOMES, float)
    sides = None if matrices else membership(metric)
    if sides is not None and (sides.sum(axis=0) @ new == sides.sum(axis=0) @ old).all():
        return _of_one_denominator(cells, sides[0] @ (new - old), sides.sum(axis=0) @ new, level)
    of_new, of_old = (dirichlet.statistic_of(metric, cells.mixed(m), matrices) for m in (new, old))

    def gain(drawn: Floats, subjects: Ints) -> Floats:
        return of_new(np.tensordot(new, drawn, 1), subjects) - of_old(
            np.tensordot(old, drawn, 1), subjects
        )

    gains = dirichlet.slopes(cells, gain)[:, 0] * [p != b for _, p, b in _TRIPLES]
    ends = Ends(*dirichlet.ends(cells, gain, level), "paired-dirichlet")
    return within_evidence(ends, Discordant.of(cells, gains, level), level)


def _of_one_denominator(cells: FewCells, gains: Floats, whole: Floats, level: float) -> Ends:
    """The share of the rows that differ, times the model's lead among them, joined by MOVER.

    The lead's interval is the sign test's own, so the ends pass zero just when that test says so.
    """
    differ = cells.mixed(np.array([np.abs(gains), whole - np.abs(gains)]))
    rate, size = (
        differ.weights[0] / differ.weights.sum(),
        effective_size(differ) / cluster_effects(differ, level),
    )
    fewest, most = wilson(rate * size, size, level)
    share, rows, _ = Discordant.of(cells, gains, level)
    lead = 2 * share - 1
    ends = []
    for sign, end in zip((-1, 1), clopper_pearson(share * rows, rows, level), strict=True):
        far = 2 * end - 1
        reach = np.hypot(rate * (far - lead), far * ((most if sign * far > 0 else fewest) - rate))
        ends.append(rate * lead + sign * reach)
    return Ends(ends[0], ends[1], "paired-exact")


def of_many_classes(metric: Metric, jackknife: Jackknife, level: float) -> Ends:
    ends, cells = jackknife.ends(metric, "paired-jackknife"), jackknife.cells
    differ = cells.real & (cells.slots[1] != cells.slots[2])
    gains = differ * 1.0 * (cells.slots[0] == cells.slots[1]) - differ * (
        cells.slots[0] == cells.slots[2]
    )
    if metric.sums_classes:
        gains = differ * jackknife.slopes(metric)
    sides, blocks = np.maximum([gains, -gains], 0), None
    if units := cells.blocks:
        table = [np.bincount(units.unit, side[units.cell] * units.taken) for side in sides]
        blocks = BlockTable(units.subject, np.array(table), cells.bits)
    both = FewCells(sides @ cells.weights[:, None], sides**2 @ cells.squares[:, None], blocks, ())
    return within_evidence(ends, Discordant.of(both, np.array([1.0, -1.0]), level), level)


def within_evidence(ends: Ends, discordant: Discordant, level: float) -> Ends:
    """An interval reaches zero unless the differing rows, by their effects, pass the sign test."""
    if discordant.p_value() < 1 - level:
        return ends
    return ends._replace(low=np.minimum(ends.low, 0), high=np.maximum(ends.high, 0))
