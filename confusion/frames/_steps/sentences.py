"""One token a row, gathered into one sentence a row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._base.text import quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._sources.roles import SIDES, Role, Use
from confusion.frames._sources.table import Batch, Table, counting_rows

_SEQUENCE = Role(Use.SEQUENCE)
_LINE = "line"


def with_sentences(table: Table, reading: EvaluationReading, _: Label | None) -> Table:
    if not reading.sequence:
        return table
    table = counting_rows(table)
    sides = table.picked.roles(*SIDES.values())

    def batches() -> Iterator[Batch]:
        seen: set[object] = set()
        unfinished: list[pl.DataFrame] = []  # the last sentence, which the next batch may continue
        for lazy, lines in table.batches():
            tokens = lazy.collect().with_columns(pl.Series(_LINE, lines, pl.Int64))
            tokens = pl.concat([*unfinished, tokens], how="vertical_relaxed")
            is_last = pl.col(_SEQUENCE).rle_id() == pl.col(_SEQUENCE).rle_id().max()
            unfinished = [tokens.filter(is_last)]
            yield _gathered(tokens.filter(~is_last), sides, table, seen)
        for tokens in unfinished:
            yield _gathered(tokens, sides, table, seen)

    return replace(table, batches=batches, unit=f"the sentence at {table.unit}")


def _gathered(
    tokens: pl.DataFrame, sides: Sequence[Role], table: Table, seen: set[object]
) -> Batch:
    """A sentence takes its other columns from its first token. All but an id must agree in it."""
    names = table.picked.names
    shared = [
        role for role in names if role not in sides and role.use not in (Use.ID, Use.SEQUENCE)
    ]
    sentences = tokens.group_by(pl.col(_SEQUENCE).rle_id().alias("run"), maintain_order=True).agg(
        *sides,
        pl.exclude(sides).first(),
        *((pl.col(role).n_unique() > 1).alias(f"{role} varies") for role in shared),
    )
    column = quoted(names[_SEQUENCE])
    for value, line in sentences.select(_SEQUENCE, _LINE).iter_rows():
        where = f"{table.name}, {table.unit} {line:,}"
        if value in (None, ""):
            raise InputError(
                f"{where}: the sentence is missing in the column {column}. Each token needs it."
            )
        if value in seen:
            raise InputError(
                f"{where}: the sentence {quoted(value)} comes a second time. Its tokens must "
                "follow "
                f"each other, in order, and each sentence needs its own value in {column}."
            )
        seen.add(value)
    for role in shared:
        if len(lines := sentences.filter(f"{role} varies")[_LINE]):
            raise InputError(
                f"{table.name}, {table.unit} {lines[0]:,}: the column {quoted(names[role])} "
                "changes within this sentence."
            )
    return Batch(sentences.select(list(names)).lazy(), sentences[_LINE].to_list())
