"""The records of gaps between groups."""

from dataclasses import dataclass

from confusion._base.text import aligned, decimal, printable
from confusion._counts.groups import Key, key_text
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support

# From the Uniform Guidelines on Employee Selection Procedures (1978), 29 CFR 1607.4(D).
FOUR_FIFTHS = 0.8
OF_SELECTION = ("selection_rate", "scoring_rate")  # the metrics whose ratios are impact ratios


@dataclass(frozen=True, kw_only=True)
class Gap:
    """One group against the reference.

    A `small` group is shown, but never the reference and never sets the gap. `significant` says
    that the difference's interval excludes zero. That interval, and the ratio's, are corrected for
    all the comparisons that were made.
    """

    key: Key
    estimate: Estimate
    support: Support
    difference: Estimate
    ratio: Estimate
    small: bool = False
    significant: bool = False
    # Whether it is left out of comparisons because a value of its key is missing. Without truth
    # such a group always is; with truth, only if it is the best one.
    unknown: bool = False

    @property
    def under_four_fifths(self) -> bool:
        return self.ratio.value < FOUR_FIFTHS - 1e-12  # 0.4 / 0.5 must not round to under

    @property
    def sets_a_gap(self) -> bool:
        return self.estimate.defined and not (self.small or self.unknown)


@dataclass(frozen=True, kw_only=True)
class Disparity:
    """How a metric differs between groups.

    `difference` is the widest gap (never negative) and `ratio` the lower value over the higher.
    The extremes of many groups differ by chance alone, so these two intervals are corrected for
    the number of pairs. `clearest` is the (higher, lower) pair with the strongest evidence of a
    gap, if any survives that correction.
    """

    metric: str
    by: tuple[str, ...]
    difference: Estimate
    ratio: Estimate
    gaps: tuple[Gap, ...]
    reference: Key | None = None
    clearest: tuple[Key, Key] | None = None

    @property
    def undefined(self) -> tuple[Key, ...]:
        """The groups for which the metric has no value."""
        return tuple(gap.key for gap in self.gaps if not gap.estimate.defined)

    def gap_of(self, key: Key | None) -> Gap:
        return next(gap for gap in self.gaps if gap.key == key)

    @property
    def adverse(self) -> list[Gap]:
        """The groups that are shown to be selected less, and at under four fifths. Lowest first."""
        if self.metric not in OF_SELECTION:
            return []
        adverse = [gap for gap in self.gaps if gap.significant and gap.under_four_fifths]
        return sorted(adverse, key=lambda gap: gap.ratio.value)

    def __str__(self) -> str:
        rows = [[printable(", ".join(self.by)), printable(self.metric), "of", "difference", ""]]
        for gap in self.gaps:
            marks = {
                "reference": gap.key == self.reference,
                "small": gap.small,
                "significant": gap.significant,
            }
            remarks = ", ".join(mark for mark, applies in marks.items() if applies)
            values = decimal(gap.estimate.value), str(gap.support), decimal(gap.difference.value)
            rows.append([key_text(gap.key), *values, remarks])
        return f"{aligned(rows, left=(0, 4))}\nWidest gap: {self.difference}"
