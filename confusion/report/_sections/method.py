"""Every metric with its meaning, and how the figures were made."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from confusion._base.text import UNDEFINED, amount, exact, listing, plural, printable
from confusion._counts.row_type import RowType
from confusion._result.counted import Source, shared_folder
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, figure, group, span
from confusion._result.summary import (
    both_names,
    clusters_text,
    level_text,
    repeats_another,
    selecting,
)
from confusion.report._sections.confusions import units_title
from confusion.report._table import Cell, Column, RowLimits, Table

_METHODS = {
    "wilson": "Wilson's score interval for proportions",
    "clopper-pearson": "the Clopper-Pearson interval for proportions",
    "wilson-jaccard": "Wilson's interval on the Jaccard index for F1",
    "clopper-pearson-jaccard": "the Clopper-Pearson interval on the Jaccard index for F1",
    "dirichlet": "the Dirichlet posterior for other metrics of two classes",
    "jackknife": "a bias-corrected jackknife for metrics of several classes",
    "delong": "DeLong's variance for ROC AUC",
    "influence": "the influence function's variance for average precision",
    "influence-average": "a conservative sum of the classes' variances, for averages of those",
    "score": "a score interval, from the rows' own variance, for means over the rows",
    "binned": "the bins' variances, with an allowance for their noise, for calibration error",
    "sandwich": "the sandwich variance for the calibration slope",
    "largest-gap": "Newcombe's interval, with Kolmogorov's allowance for the search, for KS",
    "mover-bonferroni": "MOVER with Bonferroni's correction for gaps between groups",
    "paired-exact": "the sign test's exact interval for a difference in a rate between two models",
    "paired-dirichlet": "the joint Dirichlet posterior for other differences between two models",
    "paired-delong": "DeLong's paired variance for the difference in ROC AUC",
    "paired-rows": "the variance of each row's gain for differences in means over the rows",
    "paired-jackknife": "a paired jackknife for other differences between two models",
    "stratified": "the variance of a stratified sample, in a gamma interval that allows for "
    "rare errors, for metrics of labels",
}
_MOST_LEFT_OUT = 20
_SHOWN_SETTINGS = (
    "positive",
    "favourable",
    "reference",
    "level",
    "min_count",
    "min_share",
    "cost_fp",
    "cost_fn",
)


class SourceView(NamedTuple):
    kind: str
    name: str
    rows: str
    identity: str  # its hash, or its query


@dataclass(frozen=True)
class MethodView:
    paragraphs: Sequence[str]
    about: Sequence[tuple[str, str]]
    facts: Sequence[tuple[str, str]]
    sources: Sequence[SourceView]
    notes: Sequence[str]


def metrics_table(ev: Evaluation, limits: RowLimits) -> Table:
    class_metrics = ev.classes[0].metrics if ev.classes else ()
    rule_metrics = [rule.metric for rule in ev.rules if rule.metric]
    rows = [
        _metric_row(ev, name, is_by_class=name in class_metrics)
        for name in dict.fromkeys([*ev.metrics, *class_metrics, *rule_metrics])
        if name in rule_metrics or not repeats_another(ev, name)
    ]
    lead = (
        "In the formulas, n is all rows; tp and fp are the right and wrong positive predictions, "
        "and tn and fn the negative ones."
    )
    if ev.row_type is RowType.DECISION:
        lead = "In the formulas, n is all rows, and tp + fp those that are selected."
    elif ev.row_type is RowType.MATCHED_OBJECT:
        lead = (
            "In the formulas, tp and fp are the right and wrong predictions, and fn the objects "
            "not found."
        )
    elif ev.positive is not None:
        lead = f"The positive class is {ev.phrases.label(ev.positive)}. {lead}"
    value_column = Column("All rows", weight=1.1, sub=f"{level_text(ev)} interval")
    return Table(
        [Column("Metric", "name", 1.35), value_column, Column("Meaning", "text", 4.6, "formula")],
        rows,
        lead=[lead],
    )


def _metric_row(ev: Evaluation, name: str, *, is_by_class: bool) -> list[Cell]:
    definition = ev.definitions[name]
    estimate = ev.metrics.get(name)
    meaning = definition.meaning
    if name == "selection_rate" and ev.settings.favourable is not None:
        meaning = f"The share with {selecting(ev)}."
    if estimate is None:
        value = Cell("by class" if is_by_class else "see rules", tone="muted")
    elif estimate.defined:
        value = Cell(figure(estimate.value, definition), span(estimate, definition))
        if estimate.note:
            meaning += f" Here it {estimate.note}."
        if estimate.reason:
            meaning += f" No interval would hold: {estimate.reason}."
    else:
        value = Cell(UNDEFINED, tone="muted")
        meaning = f"{capital(estimate.reason or '')}."
    return [Cell(both_names(ev, name)), value, Cell(meaning, definition.formula)]


def method_view(ev: Evaluation, limits: RowLimits) -> MethodView:
    folder = shared_folder(ev.sources)
    sources = [
        SourceView(
            _purpose(source),
            printable(source.name.removeprefix(folder)),
            plural(source.rows, "row"),
            f"Query: {printable(' '.join(source.query.split()))}"
            if source.query
            else f"SHA-256 {source.sha256}",
        )
        for source in ev.sources[: limits.details]
    ]
    about = []
    for key, text in ev.settings.about.items():
        title = capital(printable(key).replace("_", " "))
        about.append((title, "\n".join(map(printable, text.strip().splitlines()))))
    return MethodView(
        paragraphs=list(_paragraphs(ev)),
        about=about,
        facts=list(_facts(ev)),
        sources=sources,
        notes=[
            *shown_notes(ev, limits),
            *limits.left_out(len(sources), len(ev.sources), "input files"),
        ],
    )


def shown_notes(ev: Evaluation, limits: RowLimits) -> list[str]:
    notes = [note.text for note in ev.notes[: limits.details]]
    return [*notes, *limits.left_out(len(notes), len(ev.notes), "notes")]


def _purpose(source: Source) -> str:
    if source.is_sizes:
        return "Sizes"
    return "Truth" if source.is_truth else "Input"


def _interval_methods(ev: Evaluation) -> str:
    """The methods behind this report's intervals, in words."""
    estimates = [
        *ev.metrics.values(),
        *(estimate for result in ev.classes[:50] for estimate in result.metrics.values()),
        *(disparity.difference for disparity in ev.disparities),
    ]
    if ev.comparison:
        estimates += ev.comparison.differences.values()
    used = {estimate.method for estimate in estimates}
    return "; ".join(words for method, words in _METHODS.items() if method in used)


def _paragraphs(ev: Evaluation) -> Iterator[str]:
    if methods := _interval_methods(ev):
        intervals = (
            f"Intervals are at the {level_text(ev)} level: {methods}. They assume that "
            f"{'clusters' if ev.overall.main_count.tallies.blocks else 'rows'} are independent, "
            "and show the effect of "
            "sampling alone: not of wrong labels, nor of data unlike that on which the model will "
            "be used."
        )
        intervals += (
            " An adjusted interval or p-value allows for the number of comparisons, so that all of "
            "them hold together."
        )
        if ev.sampling:
            intervals += (
                " The labelled rows are taken to be a random sample of each stratum. An interval "
                "is about this population, so a stratum that is fully labelled adds nothing to it. "
                "Tests and adjusted intervals also allow for chance in the population itself."
            )
        elif ev.phrases.weighted:
            intervals += " Weighted rows count by their effective number."
        yield intervals
    if ev.clusters and ev.matching:
        yield (
            "The objects of one sentence, image or other cluster are not taken to be independent. "
            "Each "
            "interval is widened by a factor that is found by leaving out one block of clusters "
            "at a time."
        )
    elif ev.clusters:
        yield (
            f"The rows come in {clusters_text(ev)}. The design effect is how many rows say as much "
            f"about {'accuracy' if ev.row_type.has_truth else 'the rate'} as one independent row "
            "would. Each interval and test is widened by its "
            "own such factor, found by leaving out one block of clusters at a time."
        )
    conventions = "A figure whose denominator is zero is given as undefined, and never as 0."
    if ev.row_type is RowType.ONE_LABEL:
        conventions += (
            " Accuracy is tested against always guessing the commonest class with McNemar's test, "
            "since both are judged on the same rows."
        )
    yield conventions


def _facts(ev: Evaluation) -> Iterator[tuple[str, str]]:
    counted = f"{amount(ev.rows.read)} read, and all counted."
    if ev.rows.excluded:
        left_out = (f"{amount(e.rows)} because {e.reason}" for e in ev.rows.excluded)
        counted = (
            f"{amount(ev.rows.read)} read, {amount(ev.rows.counted)} counted. Left out: "
            f"{listing(left_out, most=12)}."
        )
    yield units_title(ev), counted
    if without_a_ratio := _groups_without_a_ratio(ev):
        yield "Left out of the impact ratios", without_a_ratio
    changed = [
        field.name
        for field in fields(ev.reading)
        if getattr(ev.reading, field.name) != field.default
    ]
    if reading := _options_text(ev.reading, changed):
        yield "Read with", reading
    if settings := _options_text(ev.settings, _SHOWN_SETTINGS):
        yield "Settings", settings
    yield "Made with", printable(ev.made_with)
    yield "SHA-256 of the result", ev.sha256


def _groups_without_a_ratio(ev: Evaluation) -> str:
    """Who an audit counts but does not compare, each with the reason."""
    if ev.row_type.has_truth:
        return ""
    lines = [
        f"{capital(group(disparity.by, gap.key))} ({plural(gap.support.rows, ev.phrases.unit)}), "
        f"because {gap.ratio.reason}."
        for disparity in ev.disparities
        for gap in disparity.gaps
        if (gap.small or gap.unknown) and gap.ratio.reason
    ]
    if len(lines) > _MOST_LEFT_OUT:
        more = plural(len(lines) - _MOST_LEFT_OUT, "more group")
        lines[_MOST_LEFT_OUT:] = [f"The tables give the reasons for {more}."]
    return "\n".join(lines)


def _options_text(options: object, names: Sequence[str]) -> str:
    """Those of the named attributes that are set, as "name = value; name = value"."""
    values = {name: getattr(options, name) for name in names}
    return "; ".join(
        f"{name} = {_value_text(value)}"
        for name, value in values.items()
        if value not in (None, ())
    )


def _value_text(value: object) -> str:
    if isinstance(value, Mapping):
        items = (f"{printable(key)}: {_value_text(item)}" for key, item in value.items())
        return listing(items, most=8)
    if isinstance(value, tuple):
        return listing(map(_value_text, value), most=8)
    return exact(value) if isinstance(value, float) else printable(value)
