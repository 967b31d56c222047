"""Every built-in metric, and the way from a name to a metric."""

import ast
import re
from collections.abc import Callable, Mapping

from confusion._base.errors import InputError, UsageError, suggestion
from confusion._base.text import quoted
from confusion._metrics import (
    accuracy,
    agreement,
    association,
    curves,
    diagnostic,
    multilabel,
    overlap,
    probabilities,
    rates,
    risks,
)
from confusion._metrics.averages import for_class, macro, micro, samples, weighted
from confusion._metrics.types import Metric

_MODULES = {
    "Accuracy": accuracy,
    "Rates": rates,
    "F-scores and their kin": overlap,
    "Diagnostic value": diagnostic,
    "Agreement": agreement,
    "Association": association,
    "Scores": curves,
    "Probabilities": probabilities,
    "Risks of one class": risks,
    "Several labels a row": multilabel,
}
FAMILIES: Mapping[str, tuple[Metric, ...]] = {
    title: tuple(
        value
        for value in vars(module).values()
        if isinstance(value, Metric) and value.__module__ == module.__name__
    )
    for title, module in _MODULES.items()
}
catalogue: tuple[Metric, ...] = tuple(metric for family in FAMILIES.values() for metric in family)

# The functions that make a metric, each with a name to show as its example.
MAKERS: Mapping[Callable[..., Metric], str] = {
    overlap.fbeta: "fbeta(2)",
    diagnostic.ppv_at_prevalence: "ppv_at_prevalence(0.01)",
    diagnostic.npv_at_prevalence: "npv_at_prevalence(0.01)",
    diagnostic.expected_cost: "expected_cost(fp=1, fn=5)",
    probabilities.top_k_accuracy: "top_k_accuracy(5)",
    risks.net_benefit: "net_benefit(0.1)",
    macro: "macro(f1)",
    weighted: "weighted(f1)",
    micro: "micro(f1)",
    samples: "samples(f1)",
    for_class: "for_class(recall, 'dog')",
}
_BY_NAME = {name: metric for metric in catalogue for name in (metric.name, *metric.aliases)}
_MAKER_BY_NAME = {maker.__name__: maker for maker in MAKERS}
_LONGEST_NAME = 1000
_AVERAGE = "(macro|micro|weighted|samples)"
_FLAT_NAMES = {
    r"miou|mean_iou": "macro(jaccard)",
    rf"{_AVERAGE}_(.+)_undefined_(skip|zero)": r"\1('\2', undefined=\3)",
    rf"{_AVERAGE}_([\w.]+)": r"\1('\2')",
    r"(fbeta|top_k_accuracy|net_benefit|[pn]pv_at_prevalence)_([\d.]+)": r"\1(\2)",
    r"expected_cost_fp_([\d.]+)_fn_([\d.]+)": r"expected_cost(fp=\1, fn=\2)",
    r"class\.([\w -]+)\.([\w.]+)": r"for_class('\2', '\1')",
}
# What other libraries call a metric, as a pattern, and our name for it.
_FOREIGN_NAMES = {
    r"f([\d.]+)": r"fbeta(\1)",
    r"top_?(\d+)(_acc(uracy)?)?": r"top_k_accuracy(\1)",
    r"ece|expected_calibration_error": "calibration_error",
}


def lookup(name: str, /) -> Metric:
    """The metric with this name or alias. The name is parsed, and never run as code.

    Args:
        name: A name as `confusion metrics` lists it, a call such as `macro(f1)`, or a name from
            `Evaluation.flat` such as `macro_f1`.

    >>> lookup("macro(fbeta(2))"), lookup("sensitivity")
    (macro(fbeta(2)), recall)
    """
    try:
        tree = ast.parse(name.strip()[:_LONGEST_NAME], mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _by_name(name)
    return _from_syntax(tree)


def resolve(metric: Metric | str) -> Metric:
    if not isinstance(metric, Metric | str):
        raise UsageError(
            f"Expected a metric or its name, not a {type(metric).__name__}. For a function of "
            "your own, use the decorator confusion.metric."
        )
    return lookup(metric) if isinstance(metric, str) else metric


def _by_name(name: str) -> Metric:
    key = re.sub(r"[\s-]+", "_", name.strip().casefold())
    if key in _BY_NAME:
        return _BY_NAME[key]
    if call := _call_for_flat_name(name.strip()):
        return lookup(call)
    if key in _MAKER_BY_NAME:
        raise InputError(f"{key} takes arguments, as in {MAKERS[_MAKER_BY_NAME[key]]}.")
    meant = _our_name_for(key)
    if meant:
        hint = f"Did you mean {quoted(meant)}?"
    else:
        hint = suggestion(key, [*_BY_NAME, *_MAKER_BY_NAME])
    raise InputError(
        f"There is no metric {quoted(name)}. {hint} `confusion metrics` lists them all."
    )


def _call_for_flat_name(name: str) -> str | None:
    """The call that a name from `Evaluation.flat` stands for, such as macro(f1) for macro_f1."""
    for pattern, call in _FLAT_NAMES.items():
        if match := re.fullmatch(pattern, name, re.IGNORECASE):
            return match.expand(call)
    for inner in sorted(_BY_NAME, key=len, reverse=True):
        if name.startswith(prefix := f"for_class_{inner}_"):
            label = name.removeprefix(prefix)
            return f"for_class({inner}, {label if label.isdecimal() else repr(label)})"
    return None


def _our_name_for(key: str) -> str | None:
    """Our name for a metric that is spelt as in another library, such as f1_macro or top_5."""
    parts = key.split("_")
    for average in {"macro", "micro", "weighted", "samples"} & set(parts):
        inner = "_".join(part for part in parts if part != average)
        if inner in _BY_NAME:
            return f"{average}({inner})"
    for pattern, our_name in _FOREIGN_NAMES.items():
        if match := re.fullmatch(pattern, key):
            return match.expand(our_name)
    return None


def _from_syntax(node: ast.expr) -> Metric:
    """The metric that a parsed name or call stands for."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return _by_name(node.value)
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
        return _by_name(ast.unparse(node))
    name = node.func.id.casefold()
    if name not in _MAKER_BY_NAME:
        raise InputError(
            f"No metric is made with {quoted(name)}. {suggestion(name, _MAKER_BY_NAME)}"
        )
    maker = _MAKER_BY_NAME[name]
    inner_metrics, literals = [], node.args
    if node.args and maker in (macro, micro, weighted, samples, for_class):
        first, *literals = node.args
        inner_metrics.append(_from_syntax(first))
    try:
        keywords = {str(keyword.arg): _literal(keyword.value) for keyword in node.keywords}
        return maker(*inner_metrics, *map(_literal, literals), **keywords)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Cannot read the metric {quoted(ast.unparse(node))}. Write it like {MAKERS[maker]}."
        ) from error


def _literal(node: ast.expr) -> object:
    """The value of an argument. A bare word is text, so that quotes may be left out."""
    return node.id if isinstance(node, ast.Name) else ast.literal_eval(node)
