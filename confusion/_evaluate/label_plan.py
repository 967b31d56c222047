"""How many labels an interval of a wanted width takes, and from which strata to take them.

benchmarks/sampled.py checks that samples of the planned size give that width.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._base.numeric import np
from confusion._base.sums import add_up, summed
from confusion._base.text import plural
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts, counts_of
from confusion._counts.groups import Key, collect
from confusion._counts.matrix import Matrix
from confusion._counts.strata import Strata, Stratum
from confusion._metrics.accuracy import accuracy
from confusion._metrics.catalogue import resolve
from confusion._metrics.rates import prevalence, recall, specificity
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.sample import Sample
from confusion._stats.cell_statistics import statistic_of
from confusion._stats.estimate import z_for
from confusion._stats.estimator import Estimator
from confusion._stats.stratified import StratifiedCells
from confusion._stats.subjects import Subjects

_MOST_LABELS = 10**10
_FEWEST_A_STRATUM = 2  # with one row, a stratum would show no variance


@dataclass(frozen=True)
class Quota:
    """How many labels to take from one stratum."""

    key: Key
    size: float
    labels: int


@dataclass(frozen=True, kw_only=True)
class LabelPlan:
    """The number of `labels` at which a metric's interval is expected to be `width` wide.

    `buderer` is the size by the formula of Buderer (1996), for sensitivity and specificity.
    `clusters` is how many clusters, sentences or images hold that many labels.
    """

    metric: str
    value: float
    width: float
    level: float
    labels: int
    strata: tuple[Quota, ...] = ()
    buderer: int | None = None
    clusters: int | None = None


def plan(
    guess: Evaluation | Matrix | Counts,
    /,
    *,
    metric: Metric | str = "accuracy",
    width: float,
    positive: Label | None = None,
    level: float = 0.95,
) -> LabelPlan:
    """How many labels it takes for the metric's interval to be no wider than `width`.

    Args:
        guess: An earlier result, or guessed counts, of which only the shares matter. If the result
            has strata, the labels are shared out among them by Neyman's allocation.
        metric: A metric, or its name.
        width: From end to end, so 0.1 is 5 points either way.
        positive: The class that a metric of one class is about. Of 0 and 1, it is 1.
        level: The confidence level of the interval.

    >>> plan(Counts(tp=18, fp=12, fn=2, tn=68), metric="sensitivity", width=0.2).buderer
    173
    """
    chosen = resolve(metric)
    if not 0 < width < chosen.range[1] - chosen.range[0]:
        raise InputError(
            "The width runs from end to end, such as 0.1 for 5 points either way, so it cannot "
            f"be {width:g}."
        )
    if isinstance(guess, Evaluation):
        sample: Sample = guess.overall
        positive = guess.positive if positive is None else positive
    else:
        sample = Sample({"matrix": accuracy.taken_from(guess)})
    label = sample.classes.positive(positive) if chosen.of_one_class else None
    if chosen.of_one_class and label is None:
        raise InputError(f"{chosen.name} describes one class. Name it with --positive (positive=).")
    chosen, batch = Subjects([sample.subject(chosen, label)]).narrowed(chosen)
    (subject,) = batch.subjects
    estimator = Estimator(level)
    cells = subject.tallies

    quotas: tuple[Quota, ...] = ()
    buderer = None
    is_plain = isinstance(subject, Matrix | Counts) and not (cells.weighted or cells.blocks)
    current = estimator.estimate(chosen, _scaled(subject, 1) if is_plain else subject)
    if not current.defined:
        raise InputError(f"There is no {chosen.name} to plan from, since {current.reason}.")
    if cells.strata:
        is_random = isinstance(guess, Evaluation) and bool(guess.reading.judge)
        labels, quotas = _by_strata(chosen, subject, width, estimator, is_random=is_random)
    elif is_plain:
        total = subject.total
        labels = _fewest(
            lambda n: _width(estimator, chosen, _scaled(subject, n / total)), width, _MOST_LABELS
        )
        buderer = _buderer(chosen, subject, width, level)
        labels = max(labels, buderer or 0)
    else:  # more rows like these, in clusters and with weights like these
        if current.reason:
            raise InputError(f"There is no interval to plan from, since {current.reason}.")
        labels = math.ceil(sample.row_count * ((current.high - current.low) / width) ** 2)
    clusters = None
    if isinstance(guess, Evaluation) and guess.clusters:
        clusters = math.ceil(guess.clusters.count * labels / sample.row_count)
    return LabelPlan(
        clusters=clusters,
        metric=resolve(metric).name,
        value=current.value,
        width=width,
        level=level,
        labels=labels,
        strata=quotas,
        buderer=buderer,
    )


def _width(estimator: Estimator, metric: Metric, subject: Matrix | Counts) -> float:
    estimate = estimator.estimate(metric, subject)
    return estimate.high - estimate.low


def _like(subject: Matrix | Counts, cells: Cells[Any]) -> Matrix | Counts:
    return (
        counts_of(cells) if isinstance(subject, Counts) else type(subject)(subject.classes, cells)
    )


def _scaled(subject: Matrix | Counts, factor: float) -> Matrix | Counts:
    """The counts that are expected of so many times the rows."""
    rows = {key: count * factor for key, count in subject.tallies.weights.items()}
    return _like(subject, Cells(rows, rows, rows))


def _fewest(width_at: Callable[[int], float], wanted: float, most: int) -> int:
    """The fewest labels, up to `most`, that give an interval no wider than `wanted`."""
    if not width_at(most) <= wanted:
        raise InputError(
            f"Even {plural(most, 'label')} would give a wider interval than {wanted:g}."
        )
    return 1 + bisect_left(range(1, most), True, key=lambda labels: width_at(labels) <= wanted)


def _buderer(metric: Metric, counts: Any, width: float, level: float) -> int | None:
    """The normal approximation's rows of one class, over that class's share of all rows."""
    if metric not in (recall, specificity):
        return None
    rate = metric.value_of(counts)
    share = prevalence(counts) if metric == recall else 1 - prevalence(counts)
    return math.ceil(z_for(level) ** 2 * rate * (1 - rate) / (width / 2) ** 2 / share)


def _by_strata(
    metric: Metric, subject: Matrix | Counts, width: float, estimator: Estimator, *, is_random: bool
) -> tuple[int, tuple[Quota, ...]]:
    """Each stratum's labels go by its size times its standard deviation (Neyman 1934).

    With a judge the sample `is_random`, so they go by its size alone, and there are no quotas.
    """
    tallies: Cells[Any] = subject.tallies
    assert tallies.strata is not None
    strata = _one_for_each_key(tallies.strata)
    with np.errstate(all="ignore"):
        cells = StratifiedCells.of(strata, beyond_these_rows=False)
        deviations = cells.deviations(cells.slopes(statistic_of(metric, cells.keys, subject)))
    sizes = np.array([stratum.size for stratum in cells.strata], float)
    most = np.array(
        [stratum.size if stratum.in_rows else _MOST_LABELS for stratum in cells.strata], float
    )
    claims = (
        sizes if is_random else sizes * np.maximum(deviations, 1e-6 * deviations.max() + 1e-300)
    )

    def shared_out(level: int) -> list[int]:
        """The quotas if `level` labels went by the claims, with each kept within its limits."""
        quotas = np.minimum(
            np.maximum(np.round(level * claims / claims.sum()), _FEWEST_A_STRATUM), most
        )
        return [int(quota) for quota in quotas]

    def width_at(level: int) -> float:
        expected = {
            replace(stratum, labelled=quota): {
                key: rows * quota / (stratum.labelled or 1)
                for key, rows in strata.rows[stratum].items()
            }
            for stratum, quota in zip(cells.strata, shared_out(level), strict=True)
            if stratum.labelled
        }
        return _width(estimator, metric, _like(subject, replace(tallies, strata=Strata(expected))))

    quotas = shared_out(_fewest(width_at, width, _MOST_LABELS))
    by_stratum = (
        Quota(s.key, s.size, quota) for s, quota in zip(cells.strata, quotas, strict=True)
    )
    return sum(quotas), () if is_random else tuple(by_stratum)


def _one_for_each_key(strata: Strata[Any]) -> Strata[Any]:
    """Several days' strata as one population, from which a single sample is to be drawn."""
    united = {}
    for key, alike in collect((stratum.key, stratum) for stratum in strata.rows).items():
        size = add_up([stratum.size for stratum in alike])
        labelled = add_up([stratum.labelled for stratum in alike])
        united[Stratum(key, size, labelled, alike[0].in_rows)] = summed(
            (cell, rows * stratum.size / (stratum.labelled or 1) * labelled / size)
            for stratum in alike
            for cell, rows in strata.rows[stratum].items()
        )
    return Strata(united)
