"""The few lines that open every form of the result: terminal, notebook, Markdown and report."""

from dataclasses import dataclass

from confusion._base.text import (
    UNDEFINED,
    aligned,
    amount,
    as_percent,
    decimal,
    exact,
    percent,
    plural,
)
from confusion._counts.decisions import Standings
from confusion._counts.labelsets import LabelSets
from confusion._counts.row_type import RowType
from confusion._metrics.accuracy import commonest, no_information_rate
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import FOUR_FIFTHS, OF_SELECTION, Disparity, Gap
from confusion._result.phrases import columns, explained, figure, group, quote
from confusion._result.unknown import unknown_groups
from confusion._result.verdicts import Verdict

MOST_FINDINGS = 5
_MOST_HEADLINES = 4
_IN_MEDICINE = {"recall": "sensitivity", "precision": "PPV", "negative_predictive_value": "NPV"}
NOTHING_STANDS_OUT = "Nothing stands out: none of the checks found a cause for concern."


@dataclass(frozen=True)
class Headline:
    """One of the figures at the top."""

    title: str
    value: str
    detail: str


@dataclass(frozen=True)
class Banner:
    """The verdict, and the check that most needs a look."""

    verdict: Verdict
    headline: str
    detail: str


def level_text(ev: Evaluation) -> str:
    return as_percent(ev.settings.level)


def facts(ev: Evaluation) -> list[str]:
    """What was counted."""
    parts = [
        f"{plural(ev.rows.read, 'row')} read, {amount(ev.rows.counted)} counted",
        *(["weighted"] if ev.phrases.weighted else []),
        *filter(None, [clusters_text(ev)]),
        plural(len(ev.labels), ev.row_type.class_noun),
    ]
    if ev.invalid:
        how = "left out" if ev.reading.invalid == "drop" else "counted as wrong"
        answers = plural(ev.invalid.rows, "invalid answer")
        parts.append(f"{answers}, {how}" if ev.invalid.rows else answers)
    if ev.row_type is RowType.DECISION:
        parts[-1:] = filter(None, ["no truth", selecting(ev) and f"counting {selecting(ev)}"])
    elif ev.positive is not None:
        parts.append(f"positive is {ev.phrases.label(ev.positive)}")
    if ev.scores and ev.scores.threshold is not None:
        parts.append(f"threshold {exact(ev.scores.threshold)}")
    return [*parts, f"{level_text(ev)} intervals"]


def clusters_text(ev: Evaluation) -> str:
    if not ev.clusters:
        return ""
    effect = ev.clusters.design_effect
    return plural(ev.clusters.count, "cluster") + (
        "" if effect is None else f" (design effect {decimal(effect, 1)})"
    )


def unknown_rows(ev: Evaluation) -> float:
    """Those that lack a value for any of the columns of groups."""
    finest = ev.breakdowns.get(tuple(ev.reading.by), {})
    return sum(finest[key].row_count for key in unknown_groups(finest))


def selecting(ev: Evaluation) -> str:
    """What it takes for a row to count as selected."""
    decisions, label = ev.overall.decisions, ev.settings.favourable
    if isinstance(decisions, Standings):
        median = "" if decisions.median is None else f", {exact(decisions.median)}"
        return f"a score above the median of all rows{median}"
    if decisions and (cut := ev.reading.threshold) is not None:
        return f"a score of {exact(cut)} or more" if label else f"a score under {exact(cut)}"
    what = "" if label is None else ev.phrases.name(label)
    return f"the {'decision' if decisions else 'prediction'} {quote(what)}" if what else ""


def headline_metrics(ev: Evaluation) -> list[str]:
    if ev.row_type is RowType.DECISION:
        return [name for name in ev.metrics if name.startswith((*OF_SELECTION, "for_class(sel"))]
    names = ["accuracy", "recall", "precision", "f1" if len(ev.labels) <= 2 else "macro(f1)"]
    if ev.positive is None:
        names = ["accuracy", "balanced_accuracy", "macro(f1)"]
    if ev.row_type is RowType.SEVERAL_LABELS:
        names = ["subset_accuracy", "micro(f1)", "macro(f1)", "hamming_loss"]
    return [name for name in names if name in ev.metrics] or list(ev.metrics)[:4]


def headlines(ev: Evaluation) -> list[Headline]:
    found = []
    for name in headline_metrics(ev)[:_MOST_HEADLINES]:
        estimate, metric = ev.metrics[name], ev.definitions[name]
        detail = explained(estimate, metric)
        title = both_names(ev, name)
        if ev.positive is not None and len(ev.labels) > 2 and name in ("recall", "precision"):
            title += f" of {ev.phrases.label(ev.positive)}"
        found.append(Headline(title, figure(estimate.value, metric), detail))
    if ev.row_type is RowType.DECISION:
        found += [_lowest_ratio(each) for each in ev.disparities[: _MOST_HEADLINES - 1]]
    elif ev.rows.counted and "accuracy" in ev.metrics:
        guess = f"Always guessing {ev.phrases.label(commonest(ev.matrix))}"
        found.insert(
            1, Headline(guess, percent(no_information_rate(ev.matrix)), "the accuracy to beat")
        )
    elif ev.rows.counted and ev.row_type is RowType.SEVERAL_LABELS:
        sets: LabelSets = ev.overall.kinds["labelsets"]
        if empty := sets.unlabelled.weight:
            found.insert(
                1,
                Headline(
                    "Never giving a label",
                    percent(empty / sets.total),
                    "the subset accuracy to beat",
                ),
            )
    return found


def _lowest_ratio(disparity: Disparity) -> Headline:
    title = "Lowest impact ratio"
    others = [gap for gap in disparity.gaps if gap.ratio.defined]
    if len(others) < 2:
        return Headline(title, UNDEFINED, f"by {columns(disparity.by)}")
    lowest = min(others, key=lambda gap: gap.ratio.value)
    return Headline(title, impact_text(lowest), group(disparity.by, lowest.key))


def impact_text(gap: Gap) -> str:
    """It reads as four fifths only where it is not under that."""
    return decimal(
        min(gap.ratio.value, FOUR_FIFTHS - 0.001) if gap.under_four_fifths else gap.ratio.value
    )


def both_names(ev: Evaluation, name: str) -> str:
    """A metric's title, with the name that medicine has for it where one class is positive."""
    other = _IN_MEDICINE.get(name) if ev.positive is not None else None
    return ev.definitions[name].title + (f" ({other})" if other else "")


def banner(ev: Evaluation) -> Banner | None:
    if ev.verdict is None:
        return None
    rules = [rule for rule in ev.rules if rule.status == ev.verdict]
    outcome = {"pass": "passed", "fail": "failed", "undetermined": "could not be decided"}
    headline = f"{len(rules)} of {plural(len(ev.rules), 'rule')} {outcome[ev.verdict]}."
    if ev.verdict == "pass":
        unjudged = sum(len(rule.not_judged) for rule in rules)
        notes = [rule.note for rule in rules if not rule.checks]
        detail = f"Too few rows to judge in {plural(unjudged, 'place')}." if unjudged else ""
        return Banner("pass", headline, " ".join(filter(None, [*notes[:1], detail])))
    checks = [check.text for rule in rules for check in rule.checks if check.status == ev.verdict]
    more = (
        f" {plural(len(checks) - 1, 'other check')} {outcome[ev.verdict]}."
        if len(checks) > 1
        else ""
    )
    return Banner(ev.verdict, headline, checks[0] + more if checks else rules[0].note)


def plain_summary(ev: Evaluation) -> str:
    verdict = banner(ev)
    findings = [f"{i}. {each.text}" for i, each in enumerate(ev.findings[:MOST_FINDINGS], 1)]
    parts = [
        f"Evaluation: {'; '.join(facts(ev))}",
        f"{verdict.headline} {verdict.detail}" if verdict else "",
        aligned([(each.title, each.value, each.detail) for each in headlines(ev)], left=(0, 2)),
        "\n".join(findings) or NOTHING_STANDS_OUT,
        "\n".join(f"Note: {note.text}" for note in ev.notes),
    ]
    return "\n\n".join(filter(None, parts))


def misreads_selections(ev: Evaluation, metric: Metric) -> bool:
    """Whether another model's counts would give this metric an invalid answer for a selection.

    Only the first model's answers are kept as they were given.
    """
    turns_invalid_answers = ev.reading.invalid == "wrong" and len(ev.labels) == 2
    return turns_invalid_answers and ev.positive is not None and "answers" in metric.reads
