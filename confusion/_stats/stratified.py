"""Intervals and tests where each stratum's labelled rows stand for its size.

The estimate and its variance are those of stratified sampling (Cochran 1977), with any metric
linearised as Stehman (2014) does for a map's accuracy. A normal interval fails there, since a few
heavy rows carry the variance and a sample may lack them. So each end adds part of a row in the
cell that moves the metric furthest its way, and takes a quantile of the gamma distribution with
the same three moments. That follows the interval of Fay and Feuer (1997) for weighted counts. The
combination and its constants are ours, and benchmarks/sampled.py simulates them.

An entry is one cell of one stratum. The rows of a stratum that are not in the subject, such as
those of other groups, are one more entry, in a last cell that no statistic depends on.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from confusion._base.labels import natural_key
from confusion._base.numeric import Floats, Ints, np, special
from confusion._counts.strata import Strata, Stratum
from confusion._stats.cell_statistics import CellStatistic

_MADE_UP_ROWS = 0.6
_MADE_UP_ROWS_OF_A_TEST = 1.0  # which makes it as cautious as an exact test
_LEAST_SKEW = 1e-3  # below this, the gamma distribution is the normal one


class _Error(NamedTuple):
    """The error of a linear statistic towards one end: its cumulants, and the cells behind them."""

    mean: float
    variance: float
    third_cumulant: float
    shift: Floats  # by cell: the change in weight that gives the mean
    covariance: Floats  # by cell: of its weight with the statistic

    def quantile(self, chance_above: float) -> float:
        deviation = math.sqrt(self.variance)
        skew = self.third_cumulant / deviation**3
        if abs(skew) < _LEAST_SKEW:
            return float(self.mean - deviation * special.ndtri(chance_above))
        shape = 4 / skew**2
        inverse = special.gammainccinv if skew > 0 else special.gammaincinv
        return float(self.mean + deviation * skew / 2 * (inverse(shape, chance_above) - shape))

    def chance_above(self, value: float) -> float:
        deviation = math.sqrt(self.variance)
        skew = self.third_cumulant / deviation**3
        standardised = (value - self.mean) / deviation
        if abs(skew) < _LEAST_SKEW:
            return float(special.ndtr(-standardised))
        shape = 4 / skew**2
        tail = special.gammaincc if skew > 0 else special.gammainc
        return float(tail(shape, max(shape + 2 * standardised / skew, 0)))


@dataclass(frozen=True)
class StratifiedCells:
    """One subject's entries as arrays.

    With `beyond_these_rows`, the population is itself taken as a sample of what the model meets.
    Tests need that: or else any two groups whose rows were all labelled would differ.
    """

    keys: Sequence[Any]  # by cell, but for the last
    strata: Sequence[Stratum]
    stratum: Ints  # by entry
    cell: Ints  # by entry
    rows: Floats  # by entry
    beyond_these_rows: bool

    @staticmethod
    def of(strata: Strata[Any], *, beyond_these_rows: bool) -> "StratifiedCells":
        # Unsorted, the rounding of the sums would depend on the order of counting.
        in_order = sorted(strata.rows, key=lambda stratum: stratum.order)
        keys = sorted(
            {key for cells in strata.rows.values() for key in cells},
            key=lambda key: list(map(natural_key, key)),
        )
        place = {key: i for i, key in enumerate(keys)}
        entries = []
        for number, stratum in enumerate(in_order):
            cells = strata.rows[stratum]
            entries += sorted((number, place[key], rows) for key, rows in cells.items())
            elsewhere = stratum.labelled - sum(cells.values())
            if elsewhere > 1e-9 * stratum.labelled:
                entries.append((number, len(keys), elsewhere))
        numbers, cells_of_entries, rows = map(np.array, zip(*entries, strict=True))
        return StratifiedCells(
            keys, in_order, numbers, cells_of_entries, rows.astype(float), beyond_these_rows
        )

    @cached_property
    def _sizes(self) -> Floats:
        return np.array([stratum.size for stratum in self.strata], float)

    @cached_property
    def _labelled(self) -> Floats:
        return np.bincount(self.stratum, self.rows)

    @cached_property
    def _row_weights(self) -> Floats:
        """By stratum. One that has no labelled row gets 0."""
        labelled = np.array([stratum.labelled or math.inf for stratum in self.strata], float)
        return np.asarray(self._sizes / labelled)

    @cached_property
    def _shares(self) -> Floats:
        """By entry: its share of its stratum's labelled rows."""
        return np.asarray(np.nan_to_num(self.rows / self._labelled[self.stratum]))

    @cached_property
    def _corrections(self) -> Floats:
        """By stratum: the share of its variance that is left, as some of its rows are known."""
        if self.beyond_these_rows:
            return np.ones(len(self.strata))
        return np.array([stratum.unlabelled_share for stratum in self.strata])

    @cached_property
    def weights(self) -> Floats:
        """By cell: the estimate for the population."""
        return self._by_cell(self.rows * self._row_weights[self.stratum])

    def _by_cell(self, values: Floats) -> Floats:
        return np.bincount(self.cell, values, len(self.keys) + 1)[:-1]

    def slopes(self, statistic: CellStatistic) -> Floats:
        return statistic.slopes(self.weights, float(self._row_weights.max()))

    def unknown_stratum(self, statistic: CellStatistic) -> Stratum | None:
        """A stratum that has no labelled row, and whose rows could change the statistic."""
        sums = (statistic.sums @ self.weights)[:, None]
        for number in np.flatnonzero(self._labelled == 0).tolist():
            cells = self.cell[self.stratum == number]
            values = statistic.of_sums(sums + self._sizes[number] * statistic.sums[:, cells])
            if not np.allclose(values, statistic.of_sums(sums), 1e-12, 1e-15, equal_nan=True):
                return self.strata[int(number)]
        return None

    def ends(self, statistic: CellStatistic, level: float) -> tuple[float, float]:
        """The statistic at the likeliest cells that would put its linear form at each end."""
        slopes = self.slopes(statistic)
        points = []
        for sign in (-1, 1):
            error = self._error(sign * slopes)
            point = self.weights
            if error.variance > 0:
                reach = error.quantile((1 - level) / 2) - error.mean
                point = point + error.shift + error.covariance * reach / error.variance
            # A cell stays just above zero, so that a ratio keeps its value.
            points.append(np.maximum(point, 1e-9 * self.weights))
        low, high = statistic.at(np.column_stack(points)).tolist()
        return low, high

    def bias(self, statistic: CellStatistic) -> float:
        """How much too high the statistic reads, by the stratified jackknife (Jones 1974)."""
        labelled = self._labelled[self.stratum]
        is_seen = (self.rows > 0) & (labelled > 1)
        stratum, labelled = self.stratum[is_seen], labelled[is_seen]
        shares = np.zeros((len(self.keys) + 1, len(self.strata)))
        shares[self.cell, self.stratum] = self._shares
        of_cells = np.pad(statistic.sums, ((0, 0), (0, 1)))
        moves = (of_cells @ shares)[:, stratum] - of_cells[:, self.cell[is_seen]]
        sums = (statistic.sums @ self.weights)[:, None]
        without_row = np.maximum(sums + moves * self._sizes[stratum] / (labelled - 1), 0)
        changes = np.nan_to_num(
            statistic.of_sums(without_row) - statistic.of_sums(sums), posinf=0, neginf=0
        )
        factors = self._corrections[stratum] * (labelled - 1) * self._shares[is_seen]
        return float(factors @ changes)

    def p_value(self, gains: Floats) -> float:
        """The two-sided p-value for "the cells' weights times these gains add up to zero"."""
        total = float(gains @ self.weights)
        error = self._error(-np.sign(total) * gains)
        return min(2 * error.chance_above(abs(total)), 1) if error.variance > 0 else 1.0

    def deviations(self, slopes: Floats) -> Floats:
        """By stratum: the standard deviation of its slopes, with half a row at each extreme."""
        centred = self._centred(slopes)
        squares = np.bincount(self.stratum, self.rows * centred**2)
        for sign in (-1, 1):
            squares += centred[self._extremes(sign * centred)] ** 2 / 2
        return np.asarray(np.sqrt(squares / (self._labelled + 1)))

    def _centred(self, slopes: Floats) -> Floats:
        """By entry: its slope, less the mean slope of its stratum's labelled rows."""
        by_entry = np.append(slopes, 0)[self.cell]
        return np.asarray(
            by_entry - np.bincount(self.stratum, self._shares * by_entry)[self.stratum]
        )

    def _extremes(self, values: Floats) -> Ints:
        """For each stratum, its entry with the highest value."""
        last_of_each = np.bincount(self.stratum).cumsum() - 1
        return np.asarray(np.lexsort([values, self.stratum])[last_of_each])

    def _error(self, slopes: Floats) -> _Error:
        """The error towards the upper end of the statistic with these slopes."""
        scales = (self._row_weights * np.sqrt(self._corrections))[self.stratum]
        effects = scales * self._centred(slopes)  # of one row of each entry

        labelled = self._labelled[self.stratum]
        rows = np.where(labelled > 1, self.rows * labelled / (labelled - 1), 0)
        # One row shows no variance, so its stratum is given about the most that it could have.
        for sign in (-1, 1):
            rows[self._extremes(sign * effects)[self._labelled == 1]] += 0.25
        made_up = np.zeros(len(rows))
        made_up[effects.argmax()] = (
            _MADE_UP_ROWS_OF_A_TEST if self.beyond_these_rows else _MADE_UP_ROWS
        )
        rows += made_up

        variance = rows @ effects**2
        covariance = self._moved(rows * effects * scales)
        if self.beyond_these_rows:  # the strata's sizes are then left to chance too
            sizes = np.array([stratum.size if stratum.in_rows else 0 for stratum in self.strata])
            means = np.bincount(self.stratum, self._shares * np.append(slopes, 0)[self.cell])
            variance += sizes @ means**2
            covariance += self._by_cell((sizes * means)[self.stratum] * self._shares)
        return _Error(
            mean=float(made_up @ effects),
            variance=float(variance),
            third_cumulant=float(2 * rows @ effects**3),  # as a posterior has it
            shift=self._moved(made_up * scales),
            covariance=covariance,
        )

    def _moved(self, gains: Floats) -> Floats:
        """By cell: the change if each entry gains so much weight, and no stratum changes size."""
        losses = np.bincount(self.stratum, gains)[self.stratum] * self._shares
        return self._by_cell(gains - losses)
