"""For scores that are risks: the decision curve, and how the risks fall in each class."""

from confusion._base.numeric import np
from confusion._base.text import as_percent
from confusion._counts.ranked_rows import Ranking
from confusion._counts.scores import Scores
from confusion._metrics.risks import net_benefit, risks_of
from confusion._result.evaluation import Evaluation
from confusion.report._charts.lines import Chart, Curve, Frame
from confusion.report._table import round_up

_HEIGHT = 190
_THRESHOLDS = 100
_BINS = 20
_SHOWN_RISKS = 0.995  # the share of the rows that the axis of risk must reach


def risk_charts(ev: Evaluation, scores: Scores) -> list[Chart]:
    """A score from 0 to 1 need not be a risk, so the user has to have said that it is."""
    asks_for_it = any(str(name).startswith("net_benefit(") for name in ev.settings.metrics)
    risks = risks_of(scores)
    if risks is None or not (ev.overall.probabilities or asks_for_it):
        return []
    weights = risks.weights.sum(axis=0)
    highest = risks.scores[np.searchsorted(weights.cumsum(), _SHOWN_RISKS * weights.sum())]
    top = round_up(float(highest))
    return [_decision_curve(risks, top), _distributions(ev, scores, risks, top)]


def _ticks(top: float) -> list[tuple[float, str]]:
    return [(top * step / 5, as_percent(float(f"{top * step / 5:.3g}"))) for step in range(6)]


def _decision_curve(risks: Ranking, top: float) -> Chart:
    base_rate = float(risks.weights[0].sum() / risks.weights.sum())
    thresholds = [top * step / _THRESHOLDS for step in range(1, _THRESHOLDS)]
    of_model = [(t, net_benefit(t).value_of(risks)) for t in thresholds]
    of_all = [(t, base_rate - (1 - base_rate) * t / (1 - t)) for t in (0, *thresholds)]
    highest = round_up(base_rate)
    frame = Frame((0, top), (-highest / 5, highest), _HEIGHT)
    lowest, _ = frame.y_range
    return Chart(
        title="Decision curve",
        caption="Net benefit, as cases found per 100 rows (up), against the risk at which one "
        "would act (across). The model is worth using where its line is above both others.",
        frame=frame,
        x_ticks=frame.x_ticks(_ticks(top)),
        y_ticks=frame.y_ticks((y, text.removesuffix("%")) for y, text in _ticks(highest)),
        curves=[
            Curve("The model", frame.line(of_model)),
            Curve("Treat all", frame.line(point for point in of_all if point[1] >= lowest)),
            Curve("Treat none", frame.line([(0, 0), (top, 0)])),
        ],
    )


def _distributions(ev: Evaluation, scores: Scores, risks: Ranking, top: float) -> Chart:
    bins = np.minimum((risks.scores / top * _BINS + 1e-9).astype(int), _BINS - 1)
    shares = [np.bincount(bins, side, _BINS) / side.sum() for side in risks.weights]
    highest = round_up(float(np.max(shares)))
    frame = Frame((0, top), (0, highest), _HEIGHT)
    curves = []
    for label, of_class in zip((scores.positive, scores.negative), shares, strict=True):
        steps = [
            (top * edge / _BINS, share)
            for i, share in enumerate(of_class.tolist())
            for edge in (i, i + 1)
        ]
        curves.append(Curve(f"Actual {ev.phrases.label(label)}", frame.line(steps)))
    return Chart(
        title="Risk by outcome",
        caption="The share of each class's rows (up) that was given each risk (across). The less "
        "the two overlap, the better the model tells them apart.",
        frame=frame,
        x_ticks=frame.x_ticks(_ticks(top)),
        y_ticks=frame.y_ticks(_ticks(highest)),
        curves=curves,
    )
