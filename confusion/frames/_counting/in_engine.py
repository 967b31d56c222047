"""The second pass in an engine: a GROUP BY record goes through the fold as a row with a count."""

from dataclasses import replace
from functools import partial

from confusion._base.labels import Label
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._counting.engine_batches import raw_batches
from confusion.frames._counting.engine_losses import batches_by_outcome, predict_outcomes
from confusion.frames._counting.engine_probabilities import EngineProbabilities
from confusion.frames._counting.engine_rankings import batches_by_class
from confusion.frames._counting.passes import Passes
from confusion.frames._counting.predictors import has_probabilities, predictor_for
from confusion.frames._counting.probabilities import Doubts, ProbabilityRules
from confusion.frames._grouping.in_engine import EngineRows


def passes_in_engine(engine: EngineRows, cleaned: Cleaned, positive: Label | None) -> Passes:
    if has_probabilities(cleaned):
        return _passes_of_probabilities(engine, ProbabilityRules.of(cleaned, positive))
    # What is left for a second pass is to hash the clusters, which no engine can do as we do.
    by_cluster = partial(raw_batches, engine, cleaned, engine.frame, engine.query.keys, {})
    return Passes(predictor_for(cleaned, positive), by_cluster)


def _passes_of_probabilities(engine: EngineRows, rules: ProbabilityRules) -> Passes:
    """One query gives the matrix, the losses and the confidence, and another the rankings."""
    probabilities = EngineProbabilities.of(engine, rules)
    rules = replace(rules, cleaned=replace(rules.cleaned, bits=[probabilities.score_bits]))
    predictor = rules.predictor(partial(predict_outcomes, rules), Doubts(rules))
    by_outcome = partial(batches_by_outcome, probabilities)
    if not rules.knows_every_class:
        return Passes(predictor, by_outcome)
    return Passes(predictor, by_outcome, partial(batches_by_class, probabilities))
