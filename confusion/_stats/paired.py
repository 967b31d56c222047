"""Two models on the same rows. What tells them apart is the rows on which they differ.

The test is that of McNemar (1947) or, with clusters, of Obuchowski (1998). The intervals that are
built to agree with it are ours. benchmarks/false_alarms.py simulates the false alarms of the test
and of a difference in macro F1, and benchmarks/designs.py those of the test with clusters.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, Literal, NamedTuple, TypeAlias

from confusion._base.labels import NO_CLASS, Label
from confusion._base.numeric import Floats, Ints, np
from confusion._counts.cells import Cells
from confusion._counts.counts import OUTCOMES
from confusion._counts.matrix import Matrix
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

# The cells of two classes: whether the actual class, the model and the baseline say positive.
_TRIPLES = list(product((True, False), repeat=3))
# For each of tp, fp, fn and tn, which triples make it up.
_MODEL_OUTCOMES = [
    [(actual, model) == outcome for actual, model, _ in _TRIPLES] for outcome in OUTCOMES
]
_BASELINE_OUTCOMES = [
    [(actual, baseline) == outcome for actual, _, baseline in _TRIPLES] for outcome in OUTCOMES
]
# These metrics are the share of all rows that is right, or wrong. With every row taken as a
# positive, that is recall, or the false negative rate.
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
        """`gains` is what a row of each cell adds to the model's lead over the baseline."""
        for_and_against = cells.combined(np.maximum([gains, -gains], 0))
        whole = for_and_against.weights.sum()
        if not whole:
            return Discordant(share=0.5, size=0)
        share = float(for_and_against.weights[0, 0] / whole)
        if_independent = Discordant(share, float(kish_size(for_and_against)[0]))
        if not for_and_against.blocks:
            return if_independent

        # Clusters are never worth more than independent rows.
        p_value = max(_obuchowski(for_and_against.blocks), if_independent.p_value())
        rejects = p_value < 1 - level
        size = if_independent.size / float(np.squeeze(cluster_effects(for_and_against, level)))
        # Move the size until an interval of that size leaves out zero just when the test rejects.
        while (Discordant(share, size).p_value() < 1 - level) != rejects:
            size *= 1.02 if rejects else 0.98
        return Discordant(share, size, p_value)

    @staticmethod
    def in_accuracy(cells: Cells[Triple], level: float) -> "Discordant":
        """Of the rows on which one model is right and the other wrong."""
        gains = np.array([model - baseline for _, model, baseline in _TRIPLES], float)
        return Discordant.of(_right_or_wrong(cells), gains, level)

    def p_value(self, method: McNemarMethod = "exact") -> float:
        """That of McNemar's two-sided test or, with clusters, of Obuchowski's."""
        if self.clustered_p_value is not None:
            return self.clustered_p_value
        if not self.size:
            return 1.0
        larger = max(self.share, 1 - self.share) * self.size
        if method == "exact":
            return min(2 * at_least(larger, self.size, 0.5), 1.0)
        continuity = 1 if method == "corrected" else 0  # Edwards (1948)
        excess = max(2 * larger - self.size - continuity, 0)
        return math.erfc(excess / math.sqrt(2 * self.size))


def _obuchowski(blocks: BlockTable) -> float:
    """The p-value of McNemar's test for clusters (Obuchowski 1998), from each block's net gain."""
    gains = blocks.weights[0] - blocks.weights[1]
    if not gains.any():
        return 1.0
    chi_squared = (1 - 1 / len(gains)) * gains.sum() ** 2 / (gains @ gains)
    return math.erfc(math.sqrt(chi_squared / 2))


def _right_or_wrong(cells: Cells[Triple]) -> FewCells:
    """The cells with every row taken as a positive, which a model finds if it is right."""

    def as_two_classes(key: Triple) -> tuple[bool, bool, bool]:
        actual, model, baseline = key
        return True, actual == model, actual == baseline

    return FewCells.of_cells(cells.regroup(as_two_classes), _TRIPLES)


def _against_the_rest(cells: Cells[Triple], label: Label) -> FewCells:
    def as_two_classes(key: Triple) -> tuple[bool, bool, bool]:
        actual, model, baseline = key
        return actual == label, model == label, baseline == label

    return FewCells.of_cells(cells.regroup(as_two_classes), _TRIPLES)


def difference_ends(metric: Metric, paired: Paired, label: Label | None, level: float) -> Ends:
    """The interval of the model's metric less the baseline's; of one class, given a `label`."""
    if label is not None:
        return _difference_of_one_class(metric, _against_the_rest(paired.tallies, label), level)

    occurring = list({**paired.predicted.by_class, **paired.baseline.by_class})
    has_invalid = NO_CLASS in occurring
    # An invalid answer is a miss and no false alarm, so an average may no longer be the accuracy.
    is_average = metric.recipe is not None
    if metric in _OF_ALL_ROWS and not (has_invalid and is_average):
        cells = _right_or_wrong(paired.tallies)
        return _difference_of_one_class(_OF_ALL_ROWS[metric], cells, level)
    if len(occurring) > 2 or has_invalid:
        return difference_by_jackknife(metric, Jackknife([paired], level), level)
    cells = _against_the_rest(paired.tallies, occurring[0])
    return _difference_by_dirichlet(metric, cells, [paired.predicted], level)


def _difference_of_one_class(metric: Metric, cells: FewCells, level: float) -> Ends:
    """For a metric of four counts. The cells are those of `_TRIPLES`."""
    members = membership(metric)
    if members is not None:
        model, baseline = np.array([_MODEL_OUTCOMES, _BASELINE_OUTCOMES], float)
        in_part, in_whole = members[0], members.sum(axis=0)
        if np.array_equal(in_whole @ model, in_whole @ baseline):  # as for recall, not precision
            gains = in_part @ (model - baseline)
            return _difference_with_one_denominator(cells, gains, in_whole @ model, level)
    return _difference_by_dirichlet(metric, cells, [], level)


def _difference_by_dirichlet(
    metric: Metric, cells: FewCells, matrices: Sequence[Matrix], level: float
) -> Ends:
    model, baseline = np.array([_MODEL_OUTCOMES, _BASELINE_OUTCOMES], float)
    model_statistic = dirichlet.statistic_of(metric, cells.combined(model), matrices)
    baseline_statistic = dirichlet.statistic_of(metric, cells.combined(baseline), matrices)

    def difference(weights: Floats, subjects: Ints) -> Floats:
        of_model = model_statistic(np.tensordot(model, weights, 1), subjects)
        of_baseline = baseline_statistic(np.tensordot(baseline, weights, 1), subjects)
        return of_model - of_baseline

    gains = _gains(dirichlet.slopes(cells, difference)[:, 0])
    low, high = dirichlet.ends(cells, difference, level)
    ends = Ends(low, high, "paired-dirichlet")
    return held_to_sign_test(ends, Discordant.of(cells, gains, level), level)


def _gains(slopes: Floats) -> Floats:
    """What a row of each of `_TRIPLES` adds to the model's lead, from the lead's slopes.

    For a mean over rows, such as a cost, one more row of any cell also dilutes the lead. That is
    the whole slope of the cells in which the models agree, and is no part of a row's gain.
    """
    models_differ = np.array([by_model != by_baseline for _, by_model, by_baseline in _TRIPLES])
    of_agreeing = slopes[~models_differ]
    is_a_mean = np.allclose(of_agreeing, of_agreeing[0], rtol=1e-3, atol=0)
    dilution = of_agreeing[0] if is_a_mean else 0
    return np.where(models_differ, slopes - dilution, 0)


def _difference_with_one_denominator(
    cells: FewCells, gains: Floats, in_whole: Floats, level: float
) -> Ends:
    """For a proportion of the same rows under both models, which `in_whole` marks by cell.

    The difference is the rate at which the models differ, times the model's lead where they do.
    The two intervals are joined by MOVER. That of the lead is the sign test's own, so the ends pass
    zero just when that test rejects.
    """
    differ_or_agree = cells.combined(np.array([np.abs(gains), in_whole - np.abs(gains)]))
    rate = differ_or_agree.weights[0] / differ_or_agree.weights.sum()
    size = effective_size(differ_or_agree) / cluster_effects(differ_or_agree, level)
    low_rate, high_rate = wilson(rate * size, size, level)

    discordant = Discordant.of(cells, gains, level)
    wins = discordant.share * discordant.size
    low_share, high_share = clopper_pearson(wins, discordant.size, level)
    lead = 2 * discordant.share - 1
    low_lead, high_lead = 2 * low_share - 1, 2 * high_share - 1

    def reach(lead_at_end: Floats, rate_at_end: Floats) -> Any:
        return np.hypot(rate * (lead_at_end - lead), lead_at_end * (rate_at_end - rate))

    # A higher rate takes the product further from zero, on the side that the lead is on.
    low = rate * lead - reach(low_lead, high_rate if low_lead < 0 else low_rate)
    high = rate * lead + reach(high_lead, high_rate if high_lead > 0 else low_rate)
    return Ends(low, high, "paired-exact")


def difference_by_jackknife(metric: Metric, jackknife: Jackknife, level: float) -> Ends:
    """For more than two classes. The jackknife is of one subject's paired counts."""
    ends = jackknife.ends(metric, "paired-jackknife")
    cells = jackknife.cells
    actual, model, baseline = cells.slots
    models_differ = cells.real & (model != baseline)
    if metric.sums_classes:
        gains = models_differ * jackknife.slopes(metric)
    else:  # slopes would take a matrix for every cell, so the gain in accuracy stands in
        model_wins = models_differ & (actual == model)
        baseline_wins = models_differ & (actual == baseline)
        gains = model_wins.astype(float) - baseline_wins

    for_and_against = np.maximum([gains, -gains], 0)
    blocks = None
    if units := cells.blocks:
        table = [
            np.bincount(units.unit, side[units.cell] * units.taken) for side in for_and_against
        ]
        blocks = BlockTable(units.subject, np.array(table), cells.bits)
    two_cells = FewCells(
        weights=for_and_against @ cells.weights[:, None],
        squares=for_and_against**2 @ cells.squares[:, None],
        blocks=blocks,
        positive=(),
    )
    return held_to_sign_test(ends, Discordant.of(two_cells, np.array([1.0, -1.0]), level), level)


def held_to_sign_test(ends: Ends, discordant: Discordant, level: float) -> Ends:
    """Stretch an interval to zero, unless the discordant rows pass the sign test."""
    if discordant.p_value() < 1 - level:
        return ends
    return ends._replace(low=np.minimum(ends.low, 0), high=np.maximum(ends.high, 0))
