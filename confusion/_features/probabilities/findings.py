"""The finding that probabilities cannot be taken at their word."""

from collections.abc import Iterator

from confusion._base.text import decimal, percent
from confusion._metrics.probabilities import calibration_error
from confusion._result.calibration import CalibrationBin
from confusion._result.evaluation import Evaluation
from confusion._result.records import Finding, finding

_WORTH_SAYING = 0.02  # a gap; or a quarter of it, where that is a large part of a rare outcome
_LARGE_PART = 0.25


def _gap(each: CalibrationBin) -> float:
    return each.observed.value - each.probability


def _matters(each: CalibrationBin) -> bool:
    rarer = min(each.probability, 1 - each.probability)
    least = min(_WORTH_SAYING, max(_WORTH_SAYING / 4, _LARGE_PART * rarer))
    return each.significant and abs(_gap(each)) >= least


def miscalibrated(ev: Evaluation) -> Iterator[Finding]:
    if not (found := ev.calibration):
        return
    bins = [each for each in found.bins if _matters(each)]
    if not (bins or _matters(found.overall)):
        return
    worst = max(bins, key=lambda b: _gap(b) ** 2 * (b.support.whole or 0), default=found.overall)
    digits = 0 if abs(_gap(worst)) >= 0.05 and 0.02 < worst.probability < 0.98 else 1
    said, seen = (percent(each, digits) for each in (worst.probability, worst.observed.value))
    when, but = ("On average", "but ") if worst is found.overall else ("When", "")
    claim = f"{when} the model says {said}, {but}it is right {seen} of the time"
    if found.label is not None:
        name = ev._phrases.label(found.label)
        claim = f"{when} the model says {said} for {name}, {but}it is so {seen} of the time"
    error = ev.metrics[calibration_error.name].value
    yield finding(
        "miscalibrated",
        f"{claim}:",
        f"{worst.support}. Its calibration error is {decimal(error)}, where a calibrated model "
        f"would score about {decimal(found.error_if_calibrated)} on these rows.",
    )
