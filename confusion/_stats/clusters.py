"""How much wider clusters make an interval. Every method asks here, with its own statistic."""

from typing import Any, NamedTuple

from confusion._base.numeric import Floats, Ints, np, special
from confusion._stats.estimate import z_for

# How fast the doubt that few clusters leave fades, as more of them carry the variance.
_FADE = 0.65
_UNEVENNESS = 1.5  # a block's variance goes as this power of its size: 1 to 2, by the correlation
_MOST_FORGIVEN = 1.5  # how far under the independent variance a measured one is believed


class BlockInfluences(NamedTuple):
    """For each block of some subjects, how far a statistic falls when the block is left out."""

    subject: Ints
    fall: Floats
    weight: Floats  # of the block's rows that the statistic rests on
    bits: Ints  # by subject


class Variance(NamedTuple):
    """What the statistic's variance would be if rows were independent, by subject."""

    seen: Floats
    unseen: Floats  # from rows that are not there, though they might have been
    squares: Floats  # the squared weights of the rows that it rests on


def design_effects(falls: BlockInfluences, independent: Variance, level: float) -> Floats:
    """How many rows are worth one independent row, for each subject. Never less than one.

    It is the variance by leaving out a block at a time, over the independent one. Where few blocks
    carry that variance it is uncertain, and so moves towards the worst case, in which all rows of
    a cluster are alike; and it is raised so that the normal quantile reaches Student's.
    """

    def total(values: Any) -> Floats:
        return np.bincount(falls.subject, values, len(falls.bits))

    used = falls.weight > 0
    blocks, fall = total(used), np.nan_to_num(falls.fall, posinf=0, neginf=0)
    squared = used * (fall - (total(used * fall) / blocks)[falls.subject]) ** 2
    spread = total(squared)

    # Clusters that share a block add their own squares to its square, and their products too.
    chance = 0.5**falls.bits
    own_squares = (total(falls.weight**2) - chance * total(falls.weight) ** 2) / (1 - chance)
    worst = np.fmax(own_squares / independent.squares, 1)
    largest = np.zeros(len(blocks))
    np.maximum.at(largest, falls.subject, falls.weight)

    clustered = spread * (blocks - 1) / blocks + worst * independent.unseen
    effect = np.nan_to_num(clustered / (independent.seen + independent.unseen))
    effect = np.fmin(effect, largest * total(falls.weight) / independent.squares)
    carriers = np.nan_to_num(1 / total((squared / spread[falls.subject]) ** 2))
    sizes = falls.weight**_UNEVENNESS
    fewest = total(sizes) ** 2 / total(sizes**2)
    freedom = np.fmax(np.fmin(2 * carriers * blocks / np.abs(blocks - carriers), fewest - 1), 1)
    stretch = (special.stdtrit(freedom, (1 - level) / 2) / z_for(level)) ** 2
    effect = np.fmax(effect, 1 / np.fmin(stretch, _MOST_FORGIVEN))
    effect *= np.fmax(worst / effect, 1) ** _FADE**carriers
    return np.asarray(np.fmax(np.fmax(effect, np.fmin(effect * stretch, worst)), 1))
