"""The catalogue in words, for `confusion metrics` and for the metrics page of the docs."""

import textwrap

from confusion._base.text import aligned
from confusion._metrics.catalogue import FAMILIES, MAKERS, lookup
from confusion._metrics.types import Metric

_INPUT_BY_KIND = {
    "scores": "scores",
    "standings": "scores with no truth",
    "losses": "probabilities",
    "confidence": "probabilities",
    "rankings": "probabilities",
    "labelsets": "several labels",
}


def facts(metric: Metric) -> dict[str, str]:
    low, high = (f"{end:.3g}".replace("inf", "∞") for end in metric.range)
    classes = "one class" if metric.of_one_class else "all classes"
    takes = _INPUT_BY_KIND.get(metric.reads[0], classes)
    return {
        "Formula": metric.formula,
        "Of": takes,
        "Range": f"{low} to {high}",
        "Better": metric.better or "neither",
        "Undefined when": metric.undefined_when,
        "Also called": ", ".join(metric.aliases),
    }


def families() -> dict[str, tuple[Metric, ...]]:
    return {**FAMILIES, "With arguments, such as": tuple(map(lookup, MAKERS.values()))}


def describe(metric: Metric) -> str:
    rows = [(f"  {name}", text) for name, text in facts(metric).items() if text]
    return f"{metric.name}: {metric.title}\n{metric.meaning}\n\n{aligned(rows, left=(0, 1))}"


def listing_of_metrics() -> str:
    parts = []
    for title, metrics in families().items():
        lines = [
            textwrap.fill(
                metric.meaning,
                100,
                initial_indent=f"  {metric.name:<28}",
                subsequent_indent=" " * 30,
            )
            for metric in metrics
        ]
        parts.append("\n".join([title, *lines]))
    return "\n\n".join(
        [*parts, "`confusion metrics NAME` gives a metric's formula, range and aliases."]
    )
