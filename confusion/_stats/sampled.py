"""What the Estimator answers where the counts carry strata. `stratified.py` has the method."""

import math
from typing import Any

from confusion._base.labels import Label
from confusion._base.numeric import Floats, np
from confusion._base.text import quoted
from confusion._counts.counts import Counts
from confusion._counts.groups import key_text
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired, Triple
from confusion._counts.strata import Strata, Stratum
from confusion._metrics.types import Metric
from confusion._stats.cell_statistics import CellStatistic, statistic_of
from confusion._stats.estimate import Estimate, bounded
from confusion._stats.stratified import StratifiedCells

METHOD = "stratified"


# With few rows a stratum, the jackknife finds too little bias. See benchmarks/sampled.py.
_BIAS_FACTOR = 1.5


def strata_of(subject: Any) -> Strata[Any] | None:
    if isinstance(subject, Counts) and not subject.sampled:
        return None  # without making its cells, which is slow for thousands of groups
    strata: Strata[Any] | None = subject.tallies.strata
    return strata


def without_labels(stratum: Stratum) -> str:
    """Why a figure that depends on this stratum is undefined."""
    return f"the stratum {quoted(key_text(stratum.key))} has no labelled row"


def sampled_estimate(
    metric: Metric, subject: Matrix | Counts, level: float, *, beyond_these_rows: bool
) -> Estimate:
    strata = subject.tallies.strata
    if not strata:
        return Estimate(reason=metric.why_undefined(subject))
    if "matrix" not in metric.reads and "answers" not in metric.reads:
        # Scores and probabilities are kept only where every stratum has a weight.
        return Estimate(reason=without_labels(strata.unlabelled[0]))
    cells = StratifiedCells.of(strata, beyond_these_rows=beyond_these_rows)
    statistic = statistic_of(metric, cells.keys, subject)
    if stratum := cells.unknown_stratum(statistic):
        return Estimate(reason=without_labels(stratum))
    value = metric.value_of(subject)
    if math.isnan(value):
        return Estimate(reason=metric.why_undefined(subject))
    return bounded(value, _ends(cells, statistic, subject, level), metric.range, METHOD)


def _ends(
    cells: StratifiedCells, statistic: CellStatistic, subject: Matrix | Counts, level: float
) -> tuple[float, float]:
    """In an average over classes their biases add up, so its interval also reaches past those."""
    low, high = cells.ends(statistic, level)
    if isinstance(subject, Counts) or len(subject.labels) <= 2:
        return low, high
    bias = _BIAS_FACTOR * cells.bias(statistic)
    return low - max(bias, 0), high - min(bias, 0)


def sampled_difference(
    metric: Metric, paired: Paired, label: Label | None, level: float
) -> Estimate:
    """The model's metric less the baseline's. Both must have a value."""
    strata = paired.tallies.strata
    assert strata is not None
    model: Matrix | Counts = paired.predicted
    baseline: Matrix | Counts = paired.baseline
    if label is not None:
        strata = strata.against_rest(label)
        model, baseline = paired.predicted.against_rest(label), paired.baseline.against_rest(label)
    cells = StratifiedCells.of(strata, beyond_these_rows=True)
    of_model = statistic_of(metric, [(key[0], key[1]) for key in cells.keys], model)
    of_baseline = statistic_of(metric, [(key[0], key[2]) for key in cells.keys], baseline)
    if stratum := cells.unknown_stratum(of_model) or cells.unknown_stratum(of_baseline):
        return Estimate(reason=without_labels(stratum))

    difference = of_model.minus(of_baseline)
    low, high = _ends(cells, difference, model, level)
    models_differ = np.array([key[1] != key[2] for key in cells.keys])
    if _sign_test(cells, models_differ * cells.slopes(difference)) >= 1 - level:
        low, high = min(low, 0), max(high, 0)
    value = metric.value_of(model) - metric.value_of(baseline)
    span = metric.range[1] - metric.range[0]
    return bounded(value, (low, high), (-span, span), METHOD)


def sampled_mcnemar(strata: Strata[Triple]) -> float:
    """The two-sided p-value for "the two models are right equally often"."""
    cells = StratifiedCells.of(strata, beyond_these_rows=True)
    gains = np.array([(key[1] == key[0]) - (key[2] == key[0]) for key in cells.keys], float)
    if cells.unknown_stratum(CellStatistic(gains[None], lambda sums: sums[0])):
        return 1.0
    return max(cells.p_value(gains), _sign_test(cells, gains))


def _sign_test(cells: StratifiedCells, gains: Floats) -> float:
    """The p-value if every labelled row on which the models differ went the same way.

    It keeps a handful of rows from being significant, where no moments can be trusted.
    """
    differing_rows = cells.rows @ (np.append(gains, 0)[cells.cell] != 0)
    return float(min(2 * 0.5**differing_rows, 1))
