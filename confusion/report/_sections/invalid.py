"""The answers that are no class: how many, of which classes, which, and what they do."""

from collections.abc import Iterator

from confusion._base.text import printable
from confusion._counts.answers import Answers
from confusion._metrics.accuracy import invalid_rate
from confusion._metrics.catalogue import lookup
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import with_interval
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


def invalid_tables(ev: Evaluation, room: RowLimits) -> list[Table]:
    if not (ev.invalid and ev.invalid.rows):
        return []
    answers: Answers = ev.overall.kinds["answers"]
    rows = [
        [Cell("(no answer)" if text is None else printable(text)), count_cell(n)]
        for text, n in ev.invalid.commonest
    ]
    commonest = Table([Column("Answer", "name", 5), Column("Rows")], rows, "The commonest")
    tables = [_both_ways(ev, answers), _by_class(ev, answers, room)]
    return [*tables, commonest] if rows else tables


def _both_ways(ev: Evaluation, answers: Answers) -> Table:
    def row(metric: Metric) -> Iterator[Cell]:
        yield Cell(metric.title)
        label = ev.settings.label_for(metric)
        for matrix in (answers.as_wrong(ev.positive), answers.valid()):
            subject = matrix if label is None else matrix.against_rest(label)
            yield value_cell(ev.settings.estimator.estimate(metric, subject), metric, interval=True)

    names = list(headline_metrics(ev))
    if ev.positive is not None:
        names.append("specificity")
    how = "is a miss of its own class, and no class's false alarm"
    if ev.positive is not None and len(ev.labels) == 2:
        how = "is a miss on a positive row, and a false alarm on a negative one"
    lead = (
        f"{with_interval(ev.metrics['invalid_rate'], invalid_rate)} of the answers are missing, or "
        f"are none of the classes. Counted as wrong, such an answer {how}."
    )
    ways = {"wrong": "Counted as wrong", "drop": "Left out"}
    is_same = ev.reading.invalid == "wrong" or answers.valid().total == ev.matrix.total
    if not is_same:
        lead += " The report also leaves out the rows that another model has no answer for."
    columns = (
        Column(t, sub="as in this report" if is_same and way == ev.reading.invalid else "")
        for way, t in ways.items()
    )
    return Table(
        [Column("Metric", "name"), *columns], [list(row(lookup(n))) for n in names], lead=[lead]
    )


def _by_class(ev: Evaluation, answers: Answers, room: RowLimits) -> Table:
    own = {
        label: Answers(answers.classes, cells)
        for label, cells in answers.tallies.split(lambda k: k[0]).items()
    }
    shown = sorted(filter(own.__contains__, ev.labels), key=lambda k: -invalid_rate(own[k]))[
        : room.classes
    ]
    estimates = ev.settings.estimator.estimates(invalid_rate, Subjects(map(own.__getitem__, shown)))
    overall, top = (
        ev.metrics["invalid_rate"].value,
        min(round_up(max(e.high for e in estimates)), 1),
    )
    rows = [
        [
            Cell(ev.phrases.name(label)),
            Cell(str(support(invalid_rate, own[label]))),
            value_cell(estimate, invalid_rate, interval=True),
            dot_cell(estimate, invalid_rate, line=overall, ends=(0, top)),
        ]
        for label, estimate in zip(shown, estimates, strict=True)
    ]
    columns = [
        Column("Actual", "name", 1.5),
        Column("Invalid"),
        Column("Rate"),
        Column("", "chart", 1, f"0 to {top:.0%}"),
    ]
    return Table(
        columns, rows, "By actual class", notes=room.left_out(len(shown), len(own), "classes")
    )
