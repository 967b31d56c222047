"""The few lines that open every form of the result: terminal, notebook, Markdown and report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from confusion._base.sums import add_up
from confusion._base.text import (
    UNDEFINED,
    aligned,
    amount,
    as_percent,
    clipped,
    decimal,
    exact,
    fixed,
    listing,
    percent,
    plural,
    printable,
)
from confusion._counts.decisions import Standings
from confusion._counts.labelsets import LabelSets
from confusion._counts.row_type import RowType
from confusion._counts.scores import DEFAULT_THRESHOLD
from confusion._metrics.accuracy import commonest, no_information_rate
from confusion._metrics.types import Metric
from confusion._result.calibration import Calibration
from confusion._result.costs import cheapest_guess, cost_text
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import FOUR_FIFTHS, OF_SELECTION, Disparity, Gap
from confusion._result.phrases import capital, columns, figure, group, quote
from confusion._result.sampling import Sampling
from confusion._result.unknown import unknown_groups
from confusion._result.verdicts import RuleResult, RuleStatus

MOST_FINDINGS = 5
_MOST_HEADLINES = 4
_IN_MEDICINE = {"recall": "sensitivity", "precision": "PPV", "negative_predictive_value": "NPV"}
_OUTCOMES = {
    "pass": "passed",
    "fail": "failed",
    "undetermined": "could not be decided",
    "warn": "gave a warning",
}
NOTHING_STANDS_OUT = "Nothing stands out: none of the checks found a cause for concern."
NOTHING_BUT_RULES = "There are no findings beyond the outcome of the rules."
_OF_OBJECTS = (
    "Recall is the share of true objects that are found, and precision the share of predicted ones "
    "that are right. Micro figures pool all classes; macro F1 averages them equally. There are no "
    "true negatives, and so no accuracy."
)
_OF_SEVERAL_LABELS = (
    "Subset accuracy is the share of rows with every label right. Hamming loss is the share of "
    "single yes-or-no label decisions that are wrong. Micro F1 pools all labels, so common ones "
    "count most; macro F1 averages the labels equally."
)


@dataclass(frozen=True)
class Headline:
    """One of the figures at the top."""

    title: str
    value: str
    detail: str


@dataclass(frozen=True)
class Banner:
    """The verdict, and the check that most needs a look."""

    verdict: RuleStatus
    headline: str
    detail: str
    rule_number: int  # of the first rule with this verdict, from 1


def level_text(ev: Evaluation) -> str:
    return as_percent(ev.settings.level)


def facts(ev: Evaluation) -> list[str]:
    """What was counted, and how, as short phrases."""
    verb = "in the data" if ev.phrases.unit == "person" else "read"
    parts = [f"{plural(ev.rows.read, ev.phrases.unit)} {verb}, {amount(ev.rows.counted)} counted"]
    if ev.row_type is RowType.MATCHED_OBJECT:
        return _facts_of_objects(ev)
    if ev.sampling:
        parts = [sample_text(ev, ev.sampling)]
    elif ev.phrases.weighted:
        parts.append("weighted")
    if ev.clusters:
        parts.append(clusters_text(ev))
    if ev.row_type is RowType.DECISION:
        parts.append("decisions only, with no true outcomes")
    else:
        parts += _facts_of_classes(ev)
    is_about_selection = ev.row_type is RowType.DECISION or ev.settings.favourable is not None
    if is_about_selection and (selected := selecting(ev)):
        parts.append(f"selected means {selected}")
    if ev.scores and ev.scores.threshold is not None:
        parts.append(f"threshold {exact(ev.scores.threshold)}")
    return parts


def _facts_of_objects(ev: Evaluation) -> list[str]:
    reading = ev.reading
    noun, document = "object", "cluster"
    if reading.matches_objects:
        noun, document = ("box", "image") if reading.boxes else ("span", "sentence")
    true, found = (add_up(ev.matrix.totals(axis).values()) for axis in ("actual", "predicted"))
    parts = [f"{plural(true, f'true {noun}')} and {amount(found)} predicted"]
    if ev.phrases.weighted:
        parts.append("weighted")
    if ev.clusters:
        parts.append(plural(ev.clusters.count, "cluster" if reading.cluster else document))
    parts.append(plural(len(ev.labels), "class"))
    if reading.spans:
        parts.append(f"exact matches, with any tags read by the scheme {reading.scheme}")
    if reading.boxes:
        threshold = DEFAULT_THRESHOLD if reading.threshold is None else reading.threshold
        parts.append(f"IoU {exact(reading.iou)}, and scores from {exact(threshold)}")
    return parts


def sample_text(ev: Evaluation, sampling: Sampling) -> str:
    """How many rows were labelled, of how many, and how they were chosen."""
    population = f"{amount(sampling.population)} {clipped(printable(sampling.unit), 40)}"
    how = "at random"
    if ev.reading.sampled_by:
        how += f" within each value of {listing(map(quote, ev.reading.sampled_by))}"
    if ev.reading.judge:
        how += f", with {quote(ev.reading.judge)} as the judge of all"
    return f"{plural(sampling.labelled, 'row')} labelled of {population}, chosen {how}"


def _facts_of_classes(ev: Evaluation) -> list[str]:
    parts = [plural(len(ev.labels), ev.row_type.class_noun)]
    if ev.invalid:
        how = "left out" if ev.reading.invalid == "drop" else "counted as wrong"
        answers = plural(ev.invalid.rows, "invalid answer")
        if ev.reading.models or ev.reading.baseline:
            answers += f" from {quote(printable(ev.reading.predicted))}"
        parts.append(f"{answers}, {how}" if ev.invalid.rows else answers)
    if ev.positive is not None:
        parts.append(f"the positive class is {ev.phrases.label(ev.positive)}")
    return parts


def clusters_text(ev: Evaluation) -> str:
    if not ev.clusters:
        return ""
    clusters = plural(ev.clusters.count, "cluster")
    effect = ev.clusters.design_effect
    return clusters if effect is None else f"{clusters} (design effect {fixed(effect, 1)})"


def unknown_rows(ev: Evaluation) -> float:
    """The number of rows whose value is not known in at least one of the `by` columns."""
    finest = ev.breakdowns.get(tuple(ev.reading.by), {})
    return sum(finest[key].row_count for key in unknown_groups(finest))


def selecting(ev: Evaluation) -> str:
    """What it takes for a row to count as selected, as a phrase. Empty if nothing is."""
    decisions = ev.overall.decisions
    favourable = ev.settings.favourable
    threshold = ev.reading.threshold
    if isinstance(decisions, Standings):
        median = "" if decisions.median is None else f", {exact(decisions.median)}"
        return f"a score above the median of all rows{median}"
    if decisions and threshold is not None:
        cut = exact(threshold)
        return f"a score of {cut} or more" if favourable else f"a score under {cut}"
    name = "" if favourable is None else ev.phrases.name(favourable)
    if not name:
        return ""
    noun = "decision" if decisions else "prediction"
    return f"the {noun} {quote(name)}"


def headline_metrics(ev: Evaluation) -> list[str]:
    if ev.row_type is RowType.DECISION:
        return [name for name in ev.metrics if name.startswith((*OF_SELECTION, "for_class(sel"))]
    if ev.row_type is RowType.SEVERAL_LABELS:
        names = ["subset_accuracy", "micro(f1)", "macro(f1)", "hamming_loss"]
    elif ev.row_type is RowType.MATCHED_OBJECT:
        names = ["micro(recall)", "micro(precision)", "micro(f1)", "macro(f1)"]
    elif ev.positive is None:
        names = ["accuracy", "balanced_accuracy", "macro(f1)"]
    else:
        names = ["accuracy", "recall", "precision", "f1" if len(ev.labels) <= 2 else "macro(f1)"]
    return [name for name in names if name in ev.metrics] or list(ev.metrics)[:_MOST_HEADLINES]


def headlines(ev: Evaluation) -> list[Headline]:
    names = headline_metrics(ev)[:_MOST_HEADLINES]
    figures = [_metric_headline(ev, name) for name in names]
    if ev.row_type is RowType.DECISION:
        return figures + list(map(_lowest_ratio, ev.disparities[: _MOST_HEADLINES - 1]))
    if costs := _cost_headlines(ev):
        figures[:1] = costs  # in place of accuracy, which then decides nothing
    elif to_beat := _accuracy_to_beat(ev):
        figures.insert(1, to_beat)
    auc = next((name for name in ("roc_auc", "macro(roc_auc)") if name in ev.metrics), None)
    return [*figures, _metric_headline(ev, auc)] if auc else figures


def _cost_headlines(ev: Evaluation) -> list[Headline]:
    cost = ev.settings.cost_metric
    if (
        not (cost and cost.name in ev.metrics and ev.metrics[cost.name].defined)
        or ev.positive is None
    ):
        return []
    estimate = ev.metrics[cost.name]
    ends = f"{level_text(ev)} interval {cost_text(estimate.low)} to {cost_text(estimate.high)}"
    guess = cheapest_guess(cost, ev.overall.labelled.against_rest(ev.positive))
    return [
        Headline("Cost per row", cost_text(estimate.value), estimate.reason or ends),
        Headline(capital(guess.name), cost_text(guess.cost), "the cost to beat"),
    ]


def remarks(ev: Evaluation) -> list[str]:
    """What a reader needs beside the headline figures."""
    sentences = []
    of_alarm, of_miss = ev.settings.cost_fp, ev.settings.cost_fn
    if of_alarm is not None and of_miss is not None:
        sentences.append(f"A false alarm costs {exact(of_alarm)}, and a miss {exact(of_miss)}.")
    if ev.row_type is RowType.SEVERAL_LABELS:
        sentences.append(_OF_SEVERAL_LABELS)
    if ev.row_type is RowType.MATCHED_OBJECT:
        sentences.append(_OF_OBJECTS)
    if ev.sampling:
        sentences.append("Every figure is an estimate for the whole population, from that sample.")
    if ev.calibration:
        sentences.append(_on_calibration(ev, ev.calibration))
    return sentences


def _on_calibration(ev: Evaluation, calibration: Calibration) -> str:
    subject = "confidence values" if ev.reading.confidence else "probabilities"
    bins = (calibration.overall, *calibration.bins, *calibration.classes)
    if any(bin_.matters for bin_ in bins):
        verdict = f"The {subject} cannot be taken at face value"
    elif any(bin_.significant for bin_ in bins):
        verdict = f"The {subject} are close to the true rates, though measurably off"
    else:
        verdict = f"The {subject} agree with the true rates, as far as this data can show"
    return (
        f"{verdict}: calibration error is {decimal(ev.metrics['calibration_error'].value)}, where "
        f"a calibrated model would score about {decimal(calibration.error_if_calibrated)}."
    )


def _metric_headline(ev: Evaluation, name: str) -> Headline:
    estimate, definition = ev.metrics[name], ev.definitions[name]
    title = both_names(ev, name)
    if ev.positive is not None and len(ev.labels) > 2 and name in ("recall", "precision"):
        title += f" of {ev.phrases.label(ev.positive)}"
    return Headline(
        title, figure(estimate.value, definition), ev.phrases.interval(estimate, definition)
    )


def _accuracy_to_beat(ev: Evaluation) -> Headline | None:
    """The accuracy of giving every row the same answer."""
    if not ev.rows.counted or ev.overall.lacks_a_stratum:
        return None
    if "accuracy" in ev.metrics and ev.matrix.has_negatives:
        title = f"Always guessing {ev.phrases.label(commonest(ev.matrix))}"
        return Headline(title, percent(no_information_rate(ev.matrix)), "the accuracy to beat")
    if ev.row_type is RowType.SEVERAL_LABELS:
        sets: LabelSets = ev.overall.kinds["labelsets"]
        if unlabelled := sets.unlabelled.weight:
            share = percent(unlabelled / sets.total)
            return Headline("Predicting no labels", share, "the subset accuracy to beat")
    return None


def _lowest_ratio(disparity: Disparity) -> Headline:
    title = "Lowest impact ratio"
    with_ratio = [gap for gap in disparity.gaps if gap.ratio.defined]
    if len(with_ratio) < 2:
        return Headline(title, UNDEFINED, f"by {columns(disparity.by)}")
    lowest = min(with_ratio, key=lambda gap: gap.ratio.value)
    return Headline(title, impact_text(lowest), group(disparity.by, lowest.key))


def impact_text(gap: Gap) -> str:
    """A group's impact ratio as text. One under four fifths never rounds up to 0.800."""
    if gap.under_four_fifths:
        return decimal(min(gap.ratio.value, FOUR_FIFTHS - 0.001))
    return decimal(gap.ratio.value)


def both_names(ev: Evaluation, name: str) -> str:
    """A metric's title, with the name that medicine has for it where one class is positive."""
    medical_name = _IN_MEDICINE.get(name) if ev.positive is not None else None
    return ev.definitions[name].title + (f" ({medical_name})" if medical_name else "")


def banner(ev: Evaluation) -> Banner | None:
    if ev.verdict is None:
        return None
    warnings = sum(rule.status == "warn" for rule in ev.rules)
    status: RuleStatus = "warn" if warnings and ev.verdict == "pass" else ev.verdict
    rules = [rule for rule in ev.rules if rule.status == status]
    headline = f"{len(rules)} of {plural(len(ev.rules), 'rule')} {_OUTCOMES[status]}"
    if names := listing(
        quote(printable(rule.name)) for rule in rules if rule.name and status != "pass"
    ):
        headline += f": {names}" if all(rule.name for rule in rules) else f", among them {names}"
    detail = _caveats(rules) if status == "pass" else _first_problem(rules, status)
    if warnings and status != "warn":
        detail += f" {plural(warnings, 'other rule')} {_OUTCOMES['warn']}."
    return Banner(status, f"{headline}.", detail, ev.rules.index(rules[0]) + 1)


def _caveats(passed: Sequence[RuleResult]) -> str:
    """What the rules that passed could not check, if anything."""
    first_note = next((rule.note for rule in passed if not rule.checks), "")
    unjudged = sum(len(rule.not_judged) for rule in passed)
    too_few = f"{plural(unjudged, 'check')} had too few rows to be made." if unjudged else ""
    return " ".join(filter(None, [first_note, too_few]))


def _first_problem(rules: Sequence[RuleResult], verdict: RuleStatus) -> str:
    """The first of these rules' checks that has the verdict, and how many others have it."""
    checks = [
        check.text for rule in rules for check in rule.checks if rule.status_of(check) == verdict
    ]
    if not checks:
        return rules[0].note
    if len(checks) == 1:
        return checks[0]
    return f"{checks[0]} {plural(len(checks) - 1, 'other check')} {_OUTCOMES[verdict]}."


def without_findings(ev: Evaluation) -> str:
    all_passed = all(rule.status == "pass" for rule in ev.rules)
    return NOTHING_STANDS_OUT if all_passed else NOTHING_BUT_RULES


def plain_summary(ev: Evaluation) -> str:
    verdict = banner(ev)
    figures = [(headline.title, headline.value, headline.detail) for headline in headlines(ev)]
    findings = [f"{i}. {finding.text}" for i, finding in enumerate(ev.findings[:MOST_FINDINGS], 1)]
    parts = [
        f"Evaluation: {'; '.join(facts(ev))}",
        f"{verdict.headline} {verdict.detail}" if verdict else "",
        aligned(figures, left=(0, 2)),
        " ".join(remarks(ev)),
        "\n".join(findings) or without_findings(ev),
        "\n".join(f"Note: {note.text}" for note in ev.notes),
    ]
    return "\n\n".join(filter(None, parts))


def misreads_selections(ev: Evaluation, metric: Metric) -> bool:
    """Whether this metric, on another model's counts, would take invalid answers for selections.

    Only the first model's answers are kept as they were given. In the others' counts, an invalid
    answer has become the wrong one of the two classes.
    """
    turns_invalid_answers = ev.reading.invalid == "wrong" and len(ev.labels) == 2
    return turns_invalid_answers and ev.positive is not None and "answers" in metric.reads


def repeats_another(ev: Evaluation, name: str) -> bool:
    """Whether a metric's row in a table would only repeat that of another metric."""
    twins = {"macro(recall)": "balanced_accuracy", "macro(roc_auc)": "roc_auc"}
    if twins.get(name) not in ev.metrics or name not in ev.metrics:
        return False
    return math.isclose(ev.metrics[name].value, ev.metrics[twins[name]].value, rel_tol=1e-6)
