"""The second pass in an engine: a GROUP BY record goes through the fold as a row with a count."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add, and_

import narwhals as nw
import polars as pl

from confusion._arrays.marks import Marks
from confusion._arrays.probability_kinds import LEVEL_SLACK, RowLosses, loss_terms, weight_power
from confusion._base.labels import Label
from confusion._base.numeric import Floats, Ints, np
from confusion._counts.confidence import LEVELS
from confusion._counts.grid import EXACT, FINEST, search_grids
from confusion._counts.histograms import most_cells
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.cleaner import Cleaner
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._counting.batch import ModelOutput, SourceRows, TidyBatch, places_in
from confusion.frames._counting.kernels import are_classes
from confusion.frames._counting.number_lists import complete_numbers
from confusion.frames._counting.passes import Passes
from confusion.frames._counting.predictors import has_probabilities, predictor_for
from confusion.frames._counting.probabilities import Doubts, ProbabilityRules
from confusion.frames._grouping.engine_frames import Frame
from confusion.frames._grouping.engine_grid import as_coded, finest_grid_of, on_grid, row_count
from confusion.frames._grouping.engine_values import engine_values
from confusion.frames._grouping.in_engine import (
    EngineRows,
    as_text,
    deciding_roles,
    is_fit,
    with_texts,
)
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.roles import Role, Use

_FORM_COLUMNS = ("class", "is_actual", "is_answer", "probability")


def passes_in_engine(engine: EngineRows, cleaned: Cleaned, positive: Label | None) -> Passes:
    if has_probabilities(cleaned):
        return _Probabilities(engine, ProbabilityRules.of(cleaned, positive)).passes()
    # What is left for a second pass is to hash the clusters, which no engine can do as we do.
    by_cluster = partial(_raw_batches, engine, cleaned, engine.frame, engine.query.keys, {})
    return Passes(predictor_for(cleaned, positive), by_cluster)


def _raw_batches(
    engine: EngineRows,
    cleaned: Cleaned,
    frame: Frame,
    keys: Sequence[str],
    aggregates: Mapping[str, nw.Expr],
    numeric_keys: Sequence[str] = (),
) -> Iterator[tuple[Cleaner, Records, SourceRows]]:
    """The `numeric_keys` and the `aggregates` become the columns of each batch's source."""
    named = (expression.alias(name) for name, expression in aggregates.items())
    for records, columns in engine.stream(frame, [*keys, *numeric_keys], *named):
        numbers = {name: np.array(columns[name], float) for name in (*numeric_keys, *aggregates)}
        frame_of_batch = pl.DataFrame({"row": np.arange(len(records)), **numbers})
        source = SourceRows(engine.table, frame_of_batch, lines=None)
        yield cleaned.cleaners[0], records.keeping(keys), source


class _Probabilities:
    """Probabilities or confidence, as two queries.

    The first groups the rows by what they add to the losses and to the confidence, and takes the
    mean of each loss. The second has a record for each class and step of its probability.
    """

    def __init__(self, engine: EngineRows, rules: ProbabilityRules) -> None:
        self._engine, self._rules, self._class_count = engine, rules, len(rules.classes.labels)
        self._frame = with_texts(engine.frame, engine.query)
        values = engine_values(engine.frame, engine.table.picked, rules.reading)
        assert values is not None
        self._values = values
        self._score_bits = EXACT
        self._frame = self._frame.with_columns(
            is_complete=reduce(and_, (~value.is_null() for value in values.values))
        )
        if rules.knows_every_class:
            self._with_shares()
        else:
            self._frame = self._frame.with_columns(confidence=values.values[0])

    def passes(self) -> Passes:
        cleaned = replace(self._rules.cleaned, bits=[self._score_bits])
        rules = replace(self._rules, cleaned=cleaned)
        predictor = rules.predictor(self._predict, Doubts(rules))
        if rules.knows_every_class:
            return Passes(predictor, self._by_outcome, self._by_class)
        return Passes(predictor, self._by_outcome)

    # The columns that both queries start from.

    @property
    def _shares(self) -> list[nw.Expr]:
        return [nw.col(f"share_{place}") for place in range(self._class_count)]

    def _with_shares(self) -> None:
        """With each class's probability, the answer, and the score if there is one."""
        rules, frame = self._rules, self._frame
        if rules.reading.confidence:
            frame = frame.with_columns(answer=self._place_of(Role(Use.PREDICTED)))
        shares = self._by_place(self._values.values)
        frame = frame.with_columns(share.alias(f"share_{i}") for i, share in enumerate(shares))
        if not rules.reading.confidence:
            frame = frame.with_columns(top=nw.max_horizontal(self._shares))
            # A tie goes to the positive one of two classes, and else to the first.
            order = sorted(range(self._class_count), key=lambda place: place != rules.scored_place)
            cases = [(self._shares[place] >= nw.col("top"), nw.lit(place)) for place in order]
            frame = frame.with_columns(answer=_first_of(cases))
        self._frame = frame.with_columns(
            confidence=self._share_at(nw.col("answer")), place=self._place_of(Role(Use.ACTUAL))
        )
        if rules.scored_place is not None:
            score = self._by_place(self._values.as_written)[rules.scored_place]
            threshold = rules.reading.threshold
            self._frame = self._frame.with_columns(score=score)
            self._score_bits = finest_grid_of(self._counted_rows(), threshold)
            snapped = on_grid(nw.col("score"), self._score_bits, threshold)
            self._frame = self._frame.with_columns(cut_score=snapped)

    def _by_place(self, values: Sequence[nw.Expr]) -> list[nw.Expr]:
        """Each class's probability, from the columns as the frame has them."""
        rules, table = self._rules, self._engine.table
        if rules.reading.confidence:
            answer = nw.col("answer")
            return [nw.when(answer == i).then(values[0]).otherwise(1 - values[0]) for i in (0, 1)]
        if len(values) == 1:
            return [
                values[0] if i == rules.place_of_lone_column(table) else 1 - values[0]
                for i in (0, 1)
            ]
        if not (places := rules.columns(table)):  # lists, in the order of the classes
            return list(values)
        by_role = dict(zip(table.picked.roles(Use.PROBABILITIES), values, strict=True))
        shares = []
        for place in range(self._class_count):
            merged = [by_role[role] for role in places if places[role] == place]
            shares.append(
                merged[0] if len(merged) == 1 else reduce(add, merged).clip(upper_bound=1)
            )
        return shares

    def _share_at(self, places: nw.Expr) -> nw.Expr:
        return _first_of([(places == place, share) for place, share in enumerate(self._shares)])

    def _place_of(self, role: Role) -> nw.Expr:
        """The place of a row's class. It means nothing in a row that does not count."""
        texts: defaultdict[int, list[str]] = defaultdict(list)
        for label, text in self._rules.cleaned.records.rows_by(role, as_text(role)):
            texts[self._rules.classes.position[label]].append(text)
        spelled = nw.col(as_text(role))
        return _first_of([(spelled.is_in(texts[place]), nw.lit(place)) for place in sorted(texts)])

    def _counted_rows(self) -> Frame:
        """Those whose keys the tidying kept, and that lack no number."""
        query, columns = self._engine.query, self._rules.cleaned.records.columns
        conditions = [nw.col("is_complete"), *map(is_fit, query.numbers)]
        for role in deciding_roles(query):
            conditions.append(nw.col(as_text(role)).is_in(columns[as_text(role)].present()))
        if "count" in query.names:
            conditions.append(nw.col("count") > 0)
        return self._frame.filter(*conditions)

    # The first query.

    def _by_outcome(self) -> Iterator[tuple[Cleaner, Records, SourceRows]]:
        confidence = nw.col("confidence")
        is_at_least = (confidence + LEVEL_SLACK >= level for level in LEVELS)
        frame = self._frame.with_columns(level=_how_many(is_at_least))
        keys, terms = ["is_complete", "level"], {("confidence", 0): confidence}
        if self._rules.knows_every_class:
            frame, losses = self._with_losses(frame)
            keys += ["answer", "likelier", "as_likely", "is_clipped"]
            terms |= losses
        if self._rules.scored_place is not None:
            keys.append("cut_score")
        weight = nw.col("weight") if "weight" in self._engine.query.names else nw.lit(1.0)
        times = self._engine.times
        weighted = {
            _name(key): term * times * (weight * weight if weight_power(key) == 2 else weight)
            for key, term in terms.items()
        }
        aggregates = {name: nw.col(name).sum() for name in weighted} | {"lowest": confidence.min()}
        frame = frame.with_columns(**weighted)
        cleaned = self._rules.cleaned
        return _raw_batches(self._engine, cleaned, frame, cleaned.query.keys, aggregates, keys)

    def _with_losses(self, frame: Frame) -> tuple[Frame, dict[tuple[str, int], nw.Expr]]:
        """As `row_losses` has them."""
        of_actual, least = nw.col("of_actual"), self._values.precision
        frame = frame.with_columns(of_actual=self._share_at(nw.col("place")))
        clipped = nw.when(of_actual < least).then(least).otherwise(of_actual)
        rest = nw.when(clipped < 1).then(1 - clipped).otherwise(float(np.finfo(float).eps))
        squared = reduce(add, (share * share for share in self._shares)) - 2 * of_actual + 1
        squared = nw.when(squared < 0).then(0.0).otherwise(squared)
        frame = frame.with_columns(
            likelier=_how_many(share > of_actual for share in self._shares),
            as_likely=_how_many(share == of_actual for share in self._shares),
            is_clipped=of_actual < least,
            log_loss=0 - clipped.log(),
            brier=squared / 2 if self._class_count == 2 else squared,
            if_wrong=0 - (rest / (self._class_count - 1)).log(),
        )
        return frame, loss_terms(nw.col("log_loss"), nw.col("brier"), nw.col("if_wrong"))

    def _predict(self, batch: TidyBatch, excluded: Exclusions) -> TidyBatch:
        rules = self._rules
        is_complete = batch.rows.frame["is_complete"].to_numpy() > 0
        lowest = np.where(is_complete, batch.rows.frame["lowest"].to_numpy(), np.nan)[:, None]
        if rules.reading.confidence:
            batch, lowest = rules.complete_confidence(batch, lowest, excluded)
            rules.refuse_low_confidence(lowest[:, 0], batch.rows)
            answers = rules.given_answers(batch.records)
        else:
            batch, _ = complete_numbers(batch, lowest, "probability", rules.reading, excluded)
            answers = _whole_numbers(batch, "answer")
        output = ModelOutput(
            actual=places_in(batch.records.columns["actual"], rules.classes),
            answers=answers,
            confidence=_mean(batch, ("confidence", 0)),
        )
        if not rules.knows_every_class:
            return replace(batch, output=output)
        if rules.scored_place is not None:
            batch = batch.having(
                score=Coded.of_array(batch.rows.frame["cut_score"].to_numpy() + 0.0)
            )
        losses = RowLosses(
            likelier=_whole_numbers(batch, "likelier"),
            tied=_whole_numbers(batch, "as_likely") - 1,
            is_clipped=_whole_numbers(batch, "is_clipped") > 0,
            terms={key: _mean(batch, key) for key in loss_terms(0, 0, 0)},
        )
        output = replace(output, knows_every_class=True, losses=losses)
        return replace(rules.with_predictions(batch, answers), output=output)

    # The second query.

    def _by_class(self) -> Iterator[TidyBatch]:
        """Each record is a row for which only one class's probability is known."""
        engine, cleaner = self._engine, self._rules.cleaned.cleaners[0]
        frame = self._one_class_a_row()
        bits = self._finest_grid(frame)
        frame = frame.with_columns(probability=on_grid(nw.col("probability"), bits, None))
        groups = engine.query.groups
        for _, records, source in _raw_batches(
            engine, self._rules.cleaned, frame, groups, {}, _FORM_COLUMNS
        ):
            tidy = {
                role: records.columns[role].mapped(cleaner.maps[role].__getitem__)
                for role in groups
            }
            batch = TidyBatch(records.having(**tidy), source)
            yield replace(batch, output=self._of_one_class(batch, bits))

    def _one_class_a_row(self) -> Frame:
        query = self._engine.query
        carried = ["place", "answer", *query.groups, *query.numbers]
        carried += [f"{role}_state" for role in query.numbers]
        names = [f"share_{place}" for place in range(self._class_count)]
        rows = self._counted_rows().select(*carried, *names)
        if rows.implementation.is_ibis():  # some of whose databases cannot unpivot
            parts = [
                rows.select(*carried, name=nw.lit(name), probability=nw.col(name)) for name in names
            ]
            rows = nw.concat(parts)
        else:
            rows = rows.unpivot(
                names, index=carried, variable_name="name", value_name="probability"
            )
        place = _first_of([(nw.col("name") == name, nw.lit(i)) for i, name in enumerate(names)])
        return rows.with_columns(place.alias("class")).with_columns(
            probability=as_coded(nw.col("probability")),
            is_actual=nw.col("class") == nw.col("place"),
            is_answer=nw.col("class") == nw.col("answer"),
        )

    def _finest_grid(self, frame: Frame) -> int:
        """The grid that `Histograms` would keep all these rows on."""
        distinct = frame.select("class", "is_actual", "probability").unique()
        is_weighted = "weight" in self._engine.query.names

        def excess(bits: int) -> float:
            snapped = on_grid(nw.col("probability"), bits, None)
            cells = row_count(distinct.with_columns(probability=snapped).unique())
            return cells - most_cells(2 * self._class_count, bits, is_weighted)

        return search_grids(excess, FINEST, most=0)

    def _of_one_class(self, batch: TidyBatch, bits: int) -> ModelOutput:
        rows, places = np.arange(len(batch.records)), _whole_numbers(batch, "class")
        values = np.zeros((len(rows), self._class_count))
        values[rows, places] = batch.rows.frame["probability"].to_numpy()
        is_actual = _whole_numbers(batch, "is_actual") > 0
        is_answer = _whole_numbers(batch, "is_answer") > 0
        is_answer &= are_classes(self._rules.classes, self._rules.reading)[places]
        none = np.zeros(0, int), np.zeros(0, int)
        unknown = np.nonzero(np.arange(self._class_count) != places[:, None])
        sides = [(rows[chosen], places[chosen]) for chosen in (is_actual, is_answer)]
        marks = Marks.of([*sides, none, (unknown[0], unknown[1])], self._class_count)
        return ModelOutput(probabilities=values, probability_bits=bits, marks=marks)


def _first_of(cases: Sequence[tuple[nw.Expr, nw.Expr]]) -> nw.Expr:
    """The value of the first case whose condition holds, or else that of the last."""
    *earlier, (_, result) = cases
    for condition, value in reversed(earlier):
        result = nw.when(condition).then(value).otherwise(result)
    return result


def _how_many(conditions: Iterable[nw.Expr]) -> nw.Expr:
    return nw.sum_horizontal(condition.cast(nw.Int32) for condition in conditions)


def _name(key: tuple[str, int]) -> str:
    return "sum_of_{}_{}".format(*key)


def _whole_numbers(batch: TidyBatch, name: str) -> Ints:
    return batch.rows.frame[name].to_numpy().astype(int)


def _mean(batch: TidyBatch, key: tuple[str, int]) -> Floats:
    """A term's mean over each record's rows, by the power of the weights that it is summed with."""
    records = batch.records
    if records.weighting:
        whole = records.weighting[weight_power(key) - 1]
    else:
        whole = records.rows.astype(float)
    return np.asarray(np.nan_to_num(batch.rows.frame[_name(key)].to_numpy()) / whole)
