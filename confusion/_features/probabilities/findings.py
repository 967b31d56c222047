"""The finding that probabilities cannot be taken at their word."""

from collections.abc import Iterator

from confusion._base.labels import Label
from confusion._base.text import decimal, listing, percent
from confusion._metrics.probabilities import calibration_error
from confusion._result.calibration import CalibrationBin
from confusion._result.evaluation import Evaluation
from confusion._result.records import Finding, finding


def miscalibrated(ev: Evaluation) -> Iterator[Finding]:
    if not (found := ev.calibration):
        return
    claims = []
    if found.overall.matters:
        claims.append(_on_average(ev, found.overall, found.label))
    if bins := [each for each in found.bins if each.matters]:
        worst = max(bins, key=lambda each: each.gap**2 * (each.support.whole or 0))
        if worst.support != found.overall.support:
            claims.append(_in_bin(ev, worst, found.label))
    if not claims:
        return
    (headline, detail), *further = claims
    error = ev.metrics[calibration_error.name].value
    sentences = [
        detail,
        *(" ".join(claim) for claim in further),
        f"Its calibration error is {decimal(error)}, where a calibrated model would score about "
        f"{decimal(found.error_if_calibrated)} on these rows.",
    ]
    yield finding("miscalibrated", headline, " ".join(sentences))


def miscalibrated_class(ev: Evaluation) -> Iterator[Finding]:
    if not (ev.calibration and ev.calibration.classes):
        return
    worst, *rest = ev.calibration.classes
    headline, detail = _in_bin(ev, worst, worst.label)
    others = dict.fromkeys(each.label for each in rest if each.label != worst.label)
    if others:
        names = listing(map(ev.phrases.label, others), most=3)
        detail += f" The probabilities of {names} are off too."
    yield finding("miscalibrated_class", headline, detail)


def _on_average(ev: Evaluation, overall: CalibrationBin, label: Label | None) -> tuple[str, str]:
    said, seen = _shares(overall)
    way = "too low" if overall.gap > 0 else "too high"
    if label is None:
        return (
            f"The model's confidence is {way} overall:",
            f"on average it says {said}, but it is right {seen} of the time ({overall.support}).",
        )
    return (
        f"The probability of {ev.phrases.label(label)} is {way} overall:",
        f"on average the model says {said}, but it is so {seen} of the time ({overall.support}).",
    )


def _in_bin(ev: Evaluation, each: CalibrationBin, label: Label | None) -> tuple[str, str]:
    said, seen = _shares(each)
    claim = f"When the model says {said}, it is right {seen} of the time:"
    if label is not None:
        name = ev.phrases.label(label)
        claim = f"When the model says {said} for {name}, it is so {seen} of the time:"
    return claim, f"{each.support}."


def _shares(each: CalibrationBin) -> tuple[str, str]:
    """What was said and what came true, with a decimal where the gap or the rest is small."""
    digits = 0 if abs(each.gap) >= 0.05 and 0.01 < each.probability < 0.99 else 1
    return percent(each.probability, digits), percent(each.observed.value, digits)
