"""The few lines that open every form of the result: terminal, notebook, Markdown and report."""

from dataclasses import dataclass

from confusion._base.text import aligned, amount, decimal, exact, percent, plural
from confusion._counts.labelsets import LabelSets
from confusion._metrics.accuracy import commonest, no_information_rate
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import explained, figure
from confusion._result.verdicts import Verdict

MOST_FINDINGS = 5
NOTHING_STANDS_OUT = (
    "Nothing stands out: the checks on classes and groups found no cause for concern."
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

    verdict: Verdict
    headline: str
    detail: str


def level_text(ev: Evaluation) -> str:
    return f"{exact(round(100 * ev.settings.level, 10))}%"


def facts(ev: Evaluation) -> list[str]:
    """What was counted."""
    parts = [
        f"{plural(ev.rows.read, 'row')} read, {amount(ev.rows.counted)} counted",
        *(["weighted"] if ev._phrases.weighted else []),
        *filter(None, [clusters_text(ev)]),
        plural(len(ev.labels), "label" if ev._multilabel else "class"),
    ]
    if ev.invalid:
        how = "left out" if ev.reading.invalid == "drop" else "counted as wrong"
        parts.append(
            f"{plural(ev.invalid.rows, 'invalid answer')}" + f", {how}" * bool(ev.invalid.rows)
        )
    if ev.positive is not None:
        parts.append(f"positive is {ev._phrases.label(ev.positive)}")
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


def headline_metrics(ev: Evaluation) -> list[str]:
    names = ["accuracy", "recall", "precision", "f1" if len(ev.labels) <= 2 else "macro(f1)"]
    if ev.positive is None:
        names = ["accuracy", "balanced_accuracy", "macro(f1)"]
    if ev._multilabel:
        names = ["subset_accuracy", "micro(f1)", "macro(f1)", "hamming_loss"]
    return [name for name in names if name in ev.metrics] or list(ev.metrics)[:4]


def headlines(ev: Evaluation) -> list[Headline]:
    found = []
    for name in headline_metrics(ev):
        estimate, metric = ev.metrics[name], ev.definitions[name]
        detail = explained(estimate, metric)
        title = metric.title
        if ev.positive is not None and len(ev.labels) > 2 and name in ("recall", "precision"):
            title += f" of {ev._phrases.label(ev.positive)}"
        found.append(Headline(title, figure(estimate.value, metric), detail))
    if ev.rows.counted and "accuracy" in ev.metrics:
        guess = f"Always guessing {ev._phrases.label(commonest(ev.matrix))}"
        found.insert(
            1, Headline(guess, percent(no_information_rate(ev.matrix)), "the accuracy to beat")
        )
    elif ev.rows.counted and ev._multilabel:
        sets: LabelSets = ev.overall._counts["labelsets"]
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
