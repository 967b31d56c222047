"""An engine's rows with the columns that both queries of probabilities start from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add, and_

import narwhals as nw

from confusion._counts.grid import EXACT
from confusion.frames._counting.engine_batches import first_of
from confusion.frames._counting.probabilities import ProbabilityRules
from confusion.frames._grouping.engine_frames import Frame
from confusion.frames._grouping.engine_grid import finest_grid_of, on_grid
from confusion.frames._grouping.engine_values import engine_values
from confusion.frames._grouping.in_engine import (
    EngineRows,
    as_text,
    deciding_roles,
    is_fit,
    with_texts,
)
from confusion.frames._sources.roles import Role, Use


@dataclass(frozen=True)
class EngineProbabilities:
    """`frame` has "is_complete" (no probability is missing) and "confidence" for each row.

    Where every class's probability is known, it has those under `share_names`, and the places of
    the likeliest class ("answer") and of the actual one ("place"). With a positive class it also
    has "score", and that on its grid as "cut_score".
    """

    engine: EngineRows
    rules: ProbabilityRules
    frame: Frame
    precision: float  # the machine epsilon of the type that the probabilities came in
    score_bits: int = EXACT

    @staticmethod
    def of(engine: EngineRows, rules: ProbabilityRules) -> "EngineProbabilities":
        columns = engine_values(engine.frame, engine.table.picked, rules.reading)
        assert columns is not None
        is_complete = reduce(and_, (~value.is_null() for value in columns.values))
        frame = with_texts(engine.frame, engine.query).with_columns(is_complete=is_complete)
        if not rules.knows_every_class:
            frame = frame.with_columns(confidence=columns.values[0])
            return EngineProbabilities(engine, rules, frame, columns.precision)
        rows = EngineProbabilities(engine, rules, frame, columns.precision)
        return _with_score(_with_shares(rows, columns.values), columns.as_written)

    @property
    def class_count(self) -> int:
        return len(self.rules.classes.labels)

    @property
    def shares(self) -> list[nw.Expr]:
        """Each class's probability, in label order."""
        return list(map(nw.col, share_names(self.class_count)))

    def share_at(self, places: nw.Expr) -> nw.Expr:
        """For each row, the probability of the class at its place."""
        return first_of([(places == place, share) for place, share in enumerate(self.shares)])

    def counted_rows(self) -> Frame:
        """Those whose keys the tidying kept, and that lack no number."""
        query = self.engine.query
        columns = self.rules.cleaned.records.columns
        conditions = [nw.col("is_complete"), *map(is_fit, query.numbers)]
        for role in deciding_roles(query):
            conditions.append(nw.col(as_text(role)).is_in(columns[as_text(role)].present()))
        if "count" in query.names:
            conditions.append(nw.col("count") > 0)
        return self.frame.filter(*conditions)


def share_names(class_count: int) -> list[str]:
    return [f"share_{place}" for place in range(class_count)]


def _with_shares(rows: EngineProbabilities, values: Sequence[nw.Expr]) -> EngineProbabilities:
    frame = rows.frame
    names = share_names(rows.class_count)
    shares = dict(zip(names, _by_place(rows, values), strict=True))
    if rows.rules.reading.confidence:
        frame = frame.with_columns(answer=_place_of(rows, Role(Use.PREDICTED)))
        frame = frame.with_columns(**shares)
    else:
        frame = _with_likeliest(rows, frame.with_columns(**shares))
    frame = frame.with_columns(
        confidence=rows.share_at(nw.col("answer")), place=_place_of(rows, Role(Use.ACTUAL))
    )
    return replace(rows, frame=frame)


def _with_likeliest(rows: EngineProbabilities, frame: Frame) -> Frame:
    frame = frame.with_columns(top=nw.max_horizontal(rows.shares))
    # A tie goes to the positive one of two classes, and else to the first.
    order = sorted(range(rows.class_count), key=lambda place: place != rows.rules.scored_place)
    cases = [(rows.shares[place] >= nw.col("top"), nw.lit(place)) for place in order]
    return frame.with_columns(answer=first_of(cases))


def _with_score(rows: EngineProbabilities, values: Sequence[nw.Expr]) -> EngineProbabilities:
    place = rows.rules.scored_place
    if place is None:
        return rows
    threshold = rows.rules.reading.threshold
    scored = replace(rows, frame=rows.frame.with_columns(score=_by_place(rows, values)[place]))
    bits = finest_grid_of(scored.counted_rows(), threshold)
    frame = scored.frame.with_columns(cut_score=on_grid(nw.col("score"), bits, threshold))
    return replace(rows, frame=frame, score_bits=bits)


def _by_place(rows: EngineProbabilities, values: Sequence[nw.Expr]) -> list[nw.Expr]:
    """Each class's probability, from the columns as the frame has them."""
    table = rows.engine.table
    if rows.rules.reading.confidence:
        answer = nw.col("answer")
        return [nw.when(answer == i).then(values[0]).otherwise(1 - values[0]) for i in (0, 1)]
    if len(values) == 1:
        lone_place = rows.rules.place_of_lone_column(table)
        return [values[0] if place == lone_place else 1 - values[0] for place in (0, 1)]
    places = rows.rules.columns(table)
    if not places:  # lists, in the order of the classes
        return list(values)
    by_role = dict(zip(table.picked.roles(Use.PROBABILITIES), values, strict=True))
    shares = []
    for place in range(rows.class_count):
        merged = [by_role[role] for role in places if places[role] == place]
        share = merged[0] if len(merged) == 1 else reduce(add, merged).clip(upper_bound=1)
        shares.append(share)
    return shares


def _place_of(rows: EngineProbabilities, role: Role) -> nw.Expr:
    """The place of a row's class. It means nothing in a row that does not count."""
    texts: defaultdict[int, list[str]] = defaultdict(list)
    for label, text in rows.rules.cleaned.records.rows_by(role, as_text(role)):
        texts[rows.rules.classes.position[label]].append(text)
    spelled = nw.col(as_text(role))
    return first_of([(spelled.is_in(texts[place]), nw.lit(place)) for place in sorted(texts)])
