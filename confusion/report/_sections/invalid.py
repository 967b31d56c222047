"""Answers that are no class: their effect on metrics, their rate by class, and the commonest."""

from collections.abc import Iterator

from confusion._base.text import printable
from confusion._counts.answers import Answers
from confusion._metrics.accuracy import invalid_rate
from confusion._metrics.catalogue import lookup
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.summary import headline_metrics
from confusion._stats.subjects import Subjects
from confusion._stats.support import support
from confusion.report._table import (
    Cell,
    Column,
    RowLimits,
    Table,
    count_cell,
    dot_cell,
    round_up,
    value_cell,
)


def invalid_tables(ev: Evaluation, limits: RowLimits) -> list[Table]:
    if not (ev.invalid and ev.invalid.rows):
        return []
    answers: Answers = ev.overall.kinds["answers"]
    tables = [_wrong_or_dropped_table(ev, answers), _by_class_table(ev, answers, limits)]
    if ev.invalid.commonest:
        rows = [
            [Cell("(no answer)" if text is None else printable(text)), count_cell(count)]
            for text, count in ev.invalid.commonest
        ]
        tables.append(
            Table(
                [Column("Answer", "name", 5), Column("Rows")], rows, "The commonest invalid answers"
            )
        )
    return tables


def _wrong_or_dropped_table(ev: Evaluation, answers: Answers) -> Table:
    """The headline metrics twice: with invalid answers counted as wrong, and with them left out."""

    def row(metric: Metric) -> Iterator[Cell]:
        yield Cell(metric.title)
        label = ev.settings.label_for(metric)
        for matrix in (answers.as_wrong(ev.positive), answers.valid()):
            subject = matrix if label is None else matrix.against_rest(label)
            yield value_cell(ev.settings.estimator.estimate(metric, subject), metric, interval=True)

    names = list(headline_metrics(ev))
    if ev.positive is not None:
        names.append("specificity")
    how = "is a miss for the row's actual class, and a false alarm for none"
    if ev.positive is not None and len(ev.labels) == 2:
        how = "is a miss on a positive row, and a false alarm on a negative one"
    lead = (
        f"{ev.phrases.with_interval(ev.metrics['invalid_rate'], invalid_rate)} of the answers "
        f"are missing, or are none of the classes. Counted as wrong, such an answer {how}."
    )
    has_same_rows = ev.reading.invalid == "wrong" or answers.valid().total == ev.matrix.total
    if not has_same_rows:
        lead += " The report also leaves out the rows that another model has no answer for."
    columns = [Column("Metric", "name")]
    for policy, title in (("wrong", "Counted as wrong"), ("drop", "Left out")):
        is_in_use = has_same_rows and policy == ev.reading.invalid
        columns.append(Column(title, sub="as in this report" if is_in_use else ""))
    return Table(columns, [list(row(lookup(name))) for name in names], lead=[lead])


def _by_class_table(ev: Evaluation, answers: Answers, limits: RowLimits) -> Table:
    by_actual = {
        actual: Answers(answers.classes, cells)
        for actual, cells in answers.tallies.split(lambda key: key[0]).items()
    }
    labels = [label for label in ev.labels if label in by_actual]
    labels.sort(key=lambda label: -invalid_rate(by_actual[label]))
    shown = labels[: limits.classes]
    subjects = Subjects(by_actual[label] for label in shown)
    estimates = ev.settings.estimator.estimates(invalid_rate, subjects)
    overall = ev.metrics["invalid_rate"].value
    axis_end = min(round_up(max(estimate.high for estimate in estimates)), 1)
    rows = [
        [
            Cell(ev.phrases.name(label)),
            Cell(str(support(invalid_rate, by_actual[label]))),
            value_cell(estimate, invalid_rate, interval=True),
            dot_cell(estimate, invalid_rate, line=overall, ends=(0, axis_end)),
        ]
        for label, estimate in zip(shown, estimates, strict=True)
    ]
    columns = [
        Column("Actual", "name", 1.5),
        Column("Invalid"),
        Column("Rate"),
        Column("", "chart", 1, f"0 to {axis_end:.0%}"),
    ]
    return Table(
        columns,
        rows,
        "By actual class",
        notes=limits.left_out(len(shown), len(by_actual), "classes"),
    )
