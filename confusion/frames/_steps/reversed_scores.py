"""Scores for which lower means positive, turned so that higher does."""

from collections.abc import Iterator
from dataclasses import replace

from confusion._base.labels import Label
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._sources.numbers import Numbers
from confusion.frames._sources.roles import Use
from confusion.frames._sources.table import Batch, Table


def with_reversed_scores(table: Table, reading: EvaluationReading, _: Label | None) -> Table:
    if not reading.reverse_score:
        return table
    roles = table.picked.roles(Use.SCORE, Use.BASELINE_SCORE)

    def batches() -> Iterator[Batch]:
        parsers = [Numbers(table, role, list(reading.null)) for role in roles]
        for lazy, lines in table.batches():
            frame = lazy.collect()
            negated = (0.0 - parser.parse(frame[parser.role]) for parser in parsers)
            yield Batch(
                frame.with_columns(
                    column.alias(role) for column, role in zip(negated, roles, strict=True)
                ).lazy(),
                lines,
            )
        for parser in parsers:
            parser.finish()

    return replace(table, batches=batches, negated=frozenset(roles))
