"""The one loop from tidy batches to a `Counted`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from confusion._base.labels import Label
from confusion._counts.kinds import KINDS
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Counted
from confusion._result.sample import KINDS_OF_PERIODS
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.guards import doubts_about_scores
from confusion.frames._cleaning.invalid import invalid_answers, keeps_answers
from confusion.frames._counting.batch import Collector, Predictor, TidyBatch
from confusion.frames._counting.examples import Examples
from confusion.frames._counting.explore import SliceSearch
from confusion.frames._counting.groups import ClusterCensus
from confusion.frames._counting.mistakes import SameRows
from confusion.frames._counting.passes import UNLABELLED, Passes
from confusion.frames._counting.repeated_ids import RepeatedIds
from confusion.frames._counting.sample_design import SampleDesign
from confusion.frames._counting.samples import BaselineScores, GroupSamples, PeriodSamples
from confusion.frames._counting.strata_cells import StrataCells
from confusion.frames._counting.unlabelled import UnlabelledAnswers
from confusion.frames._grouping.query import Query
from confusion.frames._sources.roles import MADE_KEYS, Use, roles_for


def count_all(passes: Passes, positive: Label | None, design: SampleDesign | None) -> Counted:
    """Gives each batch to each collector. The rows are read once more, if anything needs them."""
    if design:
        passes = replace(passes, predictor=replace(passes.predictor, predict=design.weighted))
    predictor = passes.predictor
    collectors = _collectors(passes, positive, design)
    if passes.counts_from_rows:
        excluded = Exclusions()
        _fold(passes.of_rows(excluded), collectors)
    else:
        excluded = predictor.cleaned.excluded.copy()
        of_records = [collector for collector in collectors if not collector.needs_rows]
        of_rows = [collector for collector in collectors if collector.needs_rows]
        _fold(passes.of_records(excluded), of_records)
        _fold(passes.of_rows(Exclusions()), of_rows)
    counted = _before_counting(predictor, excluded)
    for collector in collectors:
        counted = collector.finish(counted)
    return counted


def _fold(batches: Iterator[TidyBatch], collectors: Sequence[Collector]) -> None:
    if not collectors:
        return
    for batch in batches:
        for collector in collectors:
            collector.add(batch)
        del batch  # before the next is made


def _collectors(
    passes: Passes, positive: Label | None, design: SampleDesign | None
) -> list[Collector]:
    """The collectors that the options call for, in the order in which they finish."""
    predictor = passes.predictor
    reading = predictor.cleaned.reading
    # The first pass keeps no baseline's scores: with the model's own, they would be too many.
    of_two_scores = [kind for kind in KINDS if "baseline_score" in kind.columns]
    others = [kind for kind in KINDS if kind not in of_two_scores]
    collectors: list[Collector] = [*predictor.checks, GroupSamples(others, predictor, positive)]
    if reading.baseline_score:
        collectors.append(BaselineScores(of_two_scores, predictor, positive))
    if reading.time:
        of_periods = [kind for kind in KINDS if kind.key in KINDS_OF_PERIODS]
        collectors.append(PeriodSamples(of_periods, predictor, positive))
    has_clusters = "cluster" in predictor.cleaned.query.names
    if has_clusters:
        collectors.append(ClusterCensus())
    if design:
        collectors.append(StrataCells(design, positive))
    elif predictor.cleaned.excluded.rows(UNLABELLED) and predictor.classes.background is None:
        collectors.append(UnlabelledAnswers(predictor))
    if reading.id or reading.explore or reading.baseline_score:
        collectors.append(SameRows(predictor, positive))
    if reading.id:
        collectors.append(Examples(predictor.classes, positive))
    if reading.id and not has_clusters:
        collectors.append(RepeatedIds())
    if reading.explore:
        collectors.append(SliceSearch(passes, positive))
    return collectors


def _before_counting(predictor: Predictor, excluded: Exclusions) -> Counted:
    """All that is known without the collectors."""
    cleaned = predictor.cleaned
    reading = cleaned.reading
    records = cleaned.records
    return Counted(
        classes=predictor.classes,
        samples={},
        reading=reading if reading.matrix_rows else _with_column_names(reading, cleaned.query),
        invalid=invalid_answers(records, reading) if keeps_answers(records, reading) else None,
        excluded=excluded.among(predictor.classes),
        notes=[*cleaned.notes, *doubts_about_scores(records, reading)],
        group_orders=cleaned.orders,
    )


def _with_column_names(reading: EvaluationReading, query: Query) -> EvaluationReading:
    """With the columns' names as the input spells them, also those that were found unaided."""
    names: dict[str, Any] = {
        role.use.option: name
        for role, name in query.names.items()
        if role.number is None and not role.is_read_by_row and role.use not in MADE_KEYS
    }
    if reading.cluster is None:  # though a step may have made each document one
        names.pop("cluster", None)
    names["by"] = [query.names[role] for role in query.groups]
    names["models"] = [query.names[role] for role in query.models]
    names["sampled_by"] = [query.names[role] for role in roles_for(query.names, Use.STRATUM)]
    return replace(reading, **names)
