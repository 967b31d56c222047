"""The finding that probabilities cannot be taken at their word."""

from collections.abc import Iterator

from confusion._base.labels import Label
from confusion._base.text import listing, percent
from confusion._result.calibration import CalibrationBin
from confusion._result.evaluation import Evaluation
from confusion._result.records import Finding, finding


def miscalibrated(ev: Evaluation) -> Iterator[Finding]:
    calibration = ev.calibration
    if calibration is None:
        return
    claims = []
    if calibration.overall.matters:
        claims.append(_claim_on_average(ev, calibration.overall, calibration.label))
    notable_bins = [bin_ for bin_ in calibration.bins if bin_.matters]
    if notable_bins:
        worst = max(notable_bins, key=lambda bin_: bin_.gap**2 * (bin_.support.whole or 0))
        # A bin that holds every row would only repeat the claim on average.
        if worst.support != calibration.overall.support:
            claims.append(_claim_in_bin(ev, worst, calibration.label))
    if not claims:
        return
    (headline, detail), *further = claims
    sentences = [detail, *(" ".join(claim) for claim in further)]
    yield finding("miscalibrated", headline, " ".join(sentences))


def miscalibrated_class(ev: Evaluation) -> Iterator[Finding]:
    if not (ev.calibration and ev.calibration.classes):
        return
    worst, *rest = ev.calibration.classes
    headline, detail = _claim_in_bin(ev, worst, worst.label)
    other_labels = dict.fromkeys(bin_.label for bin_ in rest if bin_.label != worst.label)
    if other_labels:
        names = listing(map(ev.phrases.label, other_labels), most=3)
        detail += f" The probabilities of {names} are off too."
    yield finding("miscalibrated_class", headline, detail)


def _claim_on_average(
    ev: Evaluation, overall: CalibrationBin, label: Label | None
) -> tuple[str, str]:
    predicted, observed = _predicted_and_observed(overall)
    way = "too low" if overall.gap > 0 else "too high"
    if label is None:
        return (
            f"The model's confidence is {way} overall:",
            f"on average it says {predicted}, but it is right {observed} of the time "
            f"({overall.support}).",
        )
    return (
        f"The probability of {ev.phrases.label(label)} is {way} overall:",
        f"on average the model says {predicted}, but {observed} of the rows are of that class "
        f"({overall.support}).",
    )


def _claim_in_bin(ev: Evaluation, bin_: CalibrationBin, label: Label | None) -> tuple[str, str]:
    predicted, observed = _predicted_and_observed(bin_)
    claim = f"When the model says {predicted}, it is right {observed} of the time:"
    if label is not None:
        name = ev.phrases.label(label)
        claim = f"When the model says {predicted} for {name}, the true share is {observed}:"
    return claim, f"{bin_.support}."


def _predicted_and_observed(bin_: CalibrationBin) -> tuple[str, str]:
    """A bin's probability, and the share that came true, as percentages.

    They get a decimal where they are close together, or the probability is near 0 or 1.
    """
    digits = 0 if abs(bin_.gap) >= 0.05 and 0.01 < bin_.probability < 0.99 else 1
    return percent(bin_.probability, digits), percent(bin_.observed.value, digits)
