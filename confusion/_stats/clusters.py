"""How much wider clusters make an interval. Every method asks here, with its own statistic.

The design effect (Kish 1965) is measured by a jackknife that leaves out one block at a time. The
allowances for few or uneven blocks, and their constants, are ours: benchmarks/designs.py simulates
the coverage and the width that they give.
"""

from typing import Any, NamedTuple

from confusion._base.numeric import Floats, Ints, np, special
from confusion._stats.estimate import z_for

# An effect moves towards the worst case, on a log scale, by this factor to the power of the number
# of blocks that carry the variance: 65% of the way for one block, and 1% for ten.
_FADE = 0.65
_UNEVENNESS = 1.5  # a block's variance goes as this power of its size: 1 to 2, by the correlation
_MOST_FORGIVEN = 1.5  # a measured effect is taken to be at least one over this


class BlockInfluences(NamedTuple):
    """For each block of some subjects, how far a statistic falls when the block is left out."""

    subject: Ints
    fall: Floats
    weight: Floats  # of the block's rows that the statistic rests on
    bits: Ints  # by subject

    def sum_by_subject(self, values: Any) -> Floats:
        return np.bincount(self.subject, values, len(self.bits))


class Variance(NamedTuple):
    """What the statistic's variance would be if rows were independent, by subject."""

    seen: Floats
    unseen: Floats  # from rows that are not there, though they might have been
    squares: Floats  # the squared weights of the rows that it rests on


def design_effects(blocks: BlockInfluences, independent: Variance, level: float) -> Floats:
    """How many rows are worth one independent row, for each subject. Never less than one.

    It is the variance by leaving out a block at a time, over the independent one. Where few blocks
    carry that variance it is uncertain, and so moves towards the worst case, in which all rows of
    a cluster are alike; and it is raised so that the normal quantile reaches Student's.
    """
    block_count, squared_deviations = _squared_deviations(blocks)
    sum_of_squares = blocks.sum_by_subject(squared_deviations)
    worst = _worst_effect(blocks, independent)

    clustered = sum_of_squares * (block_count - 1) / block_count + worst * independent.unseen
    effect = np.nan_to_num(clustered / (independent.seen + independent.unseen))
    effect = np.fmin(effect, _effect_of_largest_block(blocks, independent))

    # The effective number of blocks that carry the variance.
    shares_of_variance = squared_deviations / sum_of_squares[blocks.subject]
    carriers = np.nan_to_num(1 / blocks.sum_by_subject(shares_of_variance**2))
    to_student = student_inflation(_degrees_of_freedom(blocks, block_count, carriers), level)

    effect = np.fmax(effect, 1 / np.fmin(to_student, _MOST_FORGIVEN))
    effect *= np.fmax(worst / effect, 1) ** (_FADE**carriers)
    inflated = np.fmin(effect * to_student, worst)
    return np.asarray(np.fmax(np.fmax(effect, inflated), 1))


def design_effect_of_one(
    *, falls: Floats, weights: Floats, bits: int, variance: float, squares: float, level: float
) -> float:
    """`design_effects` for a single subject. `falls` and `weights` are by block."""
    blocks = BlockInfluences(np.zeros(len(falls), int), falls, weights, np.array([bits]))
    independent = Variance(
        seen=np.array([variance], float), unseen=np.zeros(1), squares=np.array([squares], float)
    )
    return float(design_effects(blocks, independent, level)[0])


def student_inflation(freedom: Any, level: float) -> Any:
    """The factor on a variance that makes a normal interval as wide as Student's."""
    return (special.stdtrit(freedom, (1 - level) / 2) / z_for(level)) ** 2


def _squared_deviations(blocks: BlockInfluences) -> tuple[Floats, Floats]:
    """How many blocks have rows, by subject; and each fall's squared distance from their mean."""
    has_rows = blocks.weight > 0
    block_count = blocks.sum_by_subject(has_rows)
    falls = np.nan_to_num(blocks.fall, posinf=0, neginf=0)
    mean_fall = blocks.sum_by_subject(has_rows * falls) / block_count
    return block_count, has_rows * (falls - mean_fall[blocks.subject]) ** 2


def _worst_effect(blocks: BlockInfluences, independent: Variance) -> Floats:
    """The design effect if all rows of a cluster were alike."""
    # Clusters that share a block add their own squares to its square, and their products too.
    chance_of_sharing = 0.5**blocks.bits
    block_squares = blocks.sum_by_subject(blocks.weight**2)
    products = chance_of_sharing * blocks.sum_by_subject(blocks.weight) ** 2
    cluster_squares = (block_squares - products) / (1 - chance_of_sharing)
    effect: Floats = np.fmax(cluster_squares / independent.squares, 1)
    return effect


def _effect_of_largest_block(blocks: BlockInfluences, independent: Variance) -> Floats:
    """The design effect if every block were as heavy as the heaviest, and its rows all alike."""
    largest = np.zeros(len(blocks.bits))
    np.maximum.at(largest, blocks.subject, blocks.weight)
    effect: Floats = largest * blocks.sum_by_subject(blocks.weight) / independent.squares
    return effect


def _degrees_of_freedom(blocks: BlockInfluences, block_count: Floats, carriers: Floats) -> Floats:
    """Those of the measured variance: fewer where few blocks carry it, or their sizes differ."""
    by_carriers = 2 * carriers * block_count / np.abs(block_count - carriers)
    variances = blocks.weight**_UNEVENNESS
    even_blocks = blocks.sum_by_subject(variances) ** 2 / blocks.sum_by_subject(variances**2)
    freedom: Floats = np.fmax(np.fmin(by_carriers, even_blocks - 1), 1)
    return freedom
