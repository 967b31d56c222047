"""Every metric with its meaning, and how the figures were made."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields

from confusion._base.text import UNDEFINED, amount, exact, listing, plural, printable
from confusion._counts.row_type import RowType
from confusion._result.counted import shared_folder
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, figure, span
from confusion._result.summary import both_names, clusters_text, level_text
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
    "influence-average": "the classes' own variances, joined cautiously, for averages of those",
    "score": "a score interval, from the rows' own variance, for means over the rows",
    "binned": "the bins' variances, with an allowance for their noise, for calibration error",
    "mover-bonferroni": "MOVER with Bonferroni's correction for gaps between groups",
    "paired-exact": "the sign test's exact interval for a difference in a rate between two models",
    "paired-dirichlet": "the joint Dirichlet posterior for other differences between two models",
    "paired-delong": "DeLong's paired variance for the difference in ROC AUC",
    "paired-rows": "the variance of each row's gain for differences in means over the rows",
    "paired-jackknife": "a paired jackknife for other differences between two models",
}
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


@dataclass(frozen=True)
class MethodView:
    paragraphs: Sequence[str]
    about: Sequence[tuple[str, str]]
    facts: Sequence[tuple[str, str]]
    sources: Sequence[tuple[str, str, str]]  # name, rows and SHA-256
    notes: Sequence[str]


def metrics_table(ev: Evaluation, room: RowLimits) -> Table:
    by_class = [name for each in ev.classes[:1] for name in each.metrics if name not in ev.metrics]
    judged = [rule.metric for rule in ev.rules if rule.metric and rule.metric not in ev.metrics]
    rows = []
    for name in dict.fromkeys([*ev.metrics, *by_class, *judged]):
        define, estimate = ev.definitions[name], ev.metrics.get(name)
        meaning = define.meaning
        if estimate is None:
            value = Cell("by class" if name in by_class else "see rules", tone="muted")
        elif estimate.defined:
            value = Cell(figure(estimate.value, define), span(estimate, define))
            if estimate.note:
                meaning += f" Here it {estimate.note}."
            if estimate.reason:
                meaning += f" No interval would hold: {estimate.reason}."
        else:
            value, meaning = Cell(UNDEFINED, tone="muted"), f"{capital(estimate.reason or '')}."
        rows.append([Cell(both_names(ev, name)), value, Cell(meaning, define.formula)])
    lead = (
        "In the formulas, n is all rows; tp and fp are the right and wrong positive predictions, "
        "and tn and fn the negative ones."
    )
    if ev.row_type is RowType.DECISION:
        lead = "In the formulas, n is all rows, and tp + fp those that are selected."
    elif ev.positive is not None:
        lead = f"A metric of one class is that of {ev.phrases.label(ev.positive)}. {lead}"
    value_column = Column("All rows", weight=1.1, sub=f"{level_text(ev)} interval")
    return Table(
        [Column("Metric", "name", 1.35), value_column, Column("Meaning", "text", 4.6, "formula")],
        rows,
        lead=[lead],
    )


def method_view(ev: Evaluation, room: RowLimits) -> MethodView:
    folder = shared_folder(ev.sources)
    sources = [
        (printable(s.name.removeprefix(folder)), plural(s.rows, "row"), s.sha256)
        for s in ev.sources[: room.details]
    ]
    notes = [note.text for note in ev.notes[: room.details]]
    return MethodView(
        paragraphs=list(_paragraphs(ev)),
        about=[
            (
                capital(printable(key).replace("_", " ")),
                "\n".join(map(printable, text.strip().splitlines())),
            )
            for key, text in ev.settings.about.items()
        ],
        facts=list(_facts(ev)),
        sources=sources,
        notes=[
            *notes,
            *room.left_out(len(notes), len(ev.notes), "notes"),
            *room.left_out(len(sources), len(ev.sources), "input files"),
        ],
    )


def _paragraphs(ev: Evaluation) -> Iterator[str]:
    estimates = [
        *ev.metrics.values(),
        *(estimate for each in ev.classes[:50] for estimate in each.metrics.values()),
        *(each.difference for each in ev.disparities),
        *(ev.comparison.differences.values() if ev.comparison else ()),
    ]
    used = {estimate.method for estimate in estimates}
    methods = "; ".join(words for method, words in _METHODS.items() if method in used)
    if methods:
        yield (
            f"Intervals are at the {level_text(ev)} level: {methods}. They assume that "
            f"{'clusters' if ev.clusters else 'rows'} are independent, and show the effect of "
            "sampling alone: not of wrong labels, nor of data unlike that on which the model will "
            "be used."
            + (" Weighted rows count by their effective number." if ev.phrases.weighted else "")
        )
    if ev.clusters:
        yield (
            f"The rows come in {clusters_text(ev)}. The design effect is how many rows say as much "
            f"about {'accuracy' if ev.row_type.has_truth else 'the rate'} as one independent row "
            "would. Each interval and test is widened by its "
            "own such factor, found by leaving out one block of clusters at a time."
        )
    yield (
        "A figure whose denominator is zero is given as undefined, and never as 0."
        + (
            " Accuracy is tested against always guessing the commonest class with McNemar's test, "
            "since both are judged on the same rows."
            if ev.overall.has(["matrix"])
            else ""
        )
    )


def _facts(ev: Evaluation) -> Iterator[tuple[str, str]]:
    left_out = (f"{amount(each.rows)} because {each.reason}" for each in ev.rows.excluded)
    yield (
        "Rows",
        f"{amount(ev.rows.read)} read, {amount(ev.rows.counted)} counted. Left out: "
        f"{listing(left_out) or 'none'}.",
    )
    reading = {
        f.name: v for f in fields(ev.reading) if (v := getattr(ev.reading, f.name)) != f.default
    }
    settings = {name: getattr(ev.settings, name) for name in _SHOWN_SETTINGS}
    for title, values in (("Read with", reading), ("Settings", settings)):
        if text := "; ".join(
            f"{k} = {_setting(v)}" for k, v in values.items() if v not in (None, ())
        ):
            yield title, text
    yield "Made with", printable(ev.made_with)


def _setting(value: object) -> str:
    if isinstance(value, Mapping):
        return listing((f"{printable(k)}: {_setting(v)}" for k, v in value.items()), most=8)
    if isinstance(value, tuple):
        return listing(map(_setting, value), most=8)
    return exact(value) if isinstance(value, float) else printable(value)
