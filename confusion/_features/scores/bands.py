"""The rows in bands of their score: by grade, or by decile where the scores are many."""

from confusion._base.numeric import Ints, np
from confusion._base.sums import add_up
from confusion._counts.ranked_rows import Ranking
from confusion._counts.scores import Scores
from confusion._result.evaluation import Evaluation
from confusion._result.records import Band

_MOST_GRADES = 20
_DECILES = 10


def band_starts(ranking: Ranking) -> Ints:
    """The place of each band's lowest score. Rows with the same score stay in one band."""
    if len(ranking.scores) <= _MOST_GRADES:
        return np.arange(len(ranking.scores))
    weights = ranking.weights.sum(axis=0)
    share_below = (weights.cumsum() - weights) / weights.sum()
    deciles = np.floor(_DECILES * share_below + 1e-9)
    return np.flatnonzero(np.diff(deciles, prepend=-1))


def bands_of(ev: Evaluation, scores: Scores) -> tuple[Band, ...]:
    """The riskiest first."""
    ranking = scores.ranking
    if not len(ranking.scores):
        return ()
    starts = band_starts(ranking)
    lasts = np.append(starts[1:], len(ranking.scores)) - 1
    positives, negatives = np.add.reduceat(scores.table, starts, axis=1).tolist()
    all_positives = add_up(positives)
    base_rate = all_positives / (all_positives + add_up(negatives))
    rates = ev.settings.estimator.band_rates(ranking, starts)

    bands = []
    for i in reversed(range(len(starts))):
        ends = (ev.reading.oriented(scores.thresholds[place]) for place in (starts[i], lasts[i]))
        low, high = sorted(ends)
        bands.append(
            Band(
                low=low,
                high=high,
                rows=positives[i] + negatives[i],
                positives=positives[i],
                rate=rates[i],
                lift=rates[i].value / base_rate if base_rate else None,
                found=add_up(positives[i:]) / all_positives if all_positives else None,
            )
        )
    return tuple(bands)
