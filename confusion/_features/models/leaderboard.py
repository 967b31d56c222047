"""Several models on the same rows: their order, who beats whom, and on which classes.

The counts know a model by its number. `wins` has the rows on which just one of two models is right,
under the key (winner, loser, actual class). benchmarks/audits.py measures the false alarms.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._base.labels import NO_CLASS, Label, number_of
from confusion._base.text import listing, percent, plural, printable, quoted
from confusion._counts.cells import Cells
from confusion._counts.matrix import YES_OR_NO, Matrix
from confusion._counts.paired import Paired
from confusion._features.models.analysis import shared_metrics
from confusion._metrics.arithmetic import actual_positives
from confusion._metrics.rates import recall
from confusion._metrics.types import Metric
from confusion._result.costs import cost_text
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import quote
from confusion._result.plan import Analysis, Plan
from confusion._result.records import Finding, Lead, Ranked, finding
from confusion._result.sample import Sample
from confusion._stats.binomial import holm
from confusion._stats.estimator import Estimator


def model_names(ev: Evaluation) -> list[str]:
    """The models' names by their numbers. The first is the one that the report is about."""
    reading = ev.reading
    main_model = reading.predicted or reading.score or ", ".join(reading.probabilities)
    return [main_model, *reading.models]


def model_matrices(ev: Evaluation) -> dict[str, Matrix]:
    # Each key is (model, actual, predicted).
    by_model = ev.overall.kinds["models"].tallies.split(lambda key: key[0])
    matrices = {}
    for model, name in enumerate(model_names(ev)):
        cells = by_model.get(model, Cells({})).regroup(lambda key: key[1:])
        matrices[name] = Matrix(ev.overall.classes, cells)
    return matrices


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    estimator = plan.settings.estimator
    names = model_names(ev)
    samples = [Sample({"matrix": matrix}) for matrix in model_matrices(ev).values()]
    metrics = plan.measure(shared_metrics(ev, plan, samples[0]), samples)
    wins: Cells[Any] = ev.overall.kinds["wins"].tallies
    losers_by_class = _victories_by_class(wins, estimator)
    # Of more classes, the counts do not say which of two wrong answers was the costly one.
    cost = ev.settings.cost_metric if len(ev.labels) == 2 else None
    if cost:
        victories = _victories_in_cost(wins, len(samples), cost, ev)
        merits = [-estimates[cost.name].value for estimates in metrics]
    else:
        victories = _victories(wins, len(samples), estimator)
        merits = [estimates["accuracy"].value for estimates in metrics]
    best_first = sorted(range(len(samples)), key=lambda model: -merits[model])

    def names_best_first(models: Sequence[int]) -> tuple[str, ...]:
        return tuple(names[model] for model in best_first if model in models)

    def ranked(model: int) -> Ranked:
        return Ranked(
            name=names[model],
            metrics=FrozenMap(metrics[model]),
            ranked_by="cost" if cost else "accuracy",
            beats=names_best_first([loser for winner, loser in victories if winner == model]),
            better_on=tuple(
                Lead(label, names_best_first(losers_by_class[model, label]))
                for label in ev.labels
                if (model, label) in losers_by_class
            ),
        )

    return {"models": tuple(map(ranked, best_first))}


def _duel(wins: Cells[Any], estimator: Estimator) -> tuple[tuple[int, int], float]:
    """From the wins between two models: the (leader, trailer), and McNemar's p-value."""
    totals = wins.regroup(lambda key: key[:2]).weights
    lead = max(totals, key=totals.__getitem__)
    # As (actual, predicted, baseline), where True is right and the trailer is the baseline.
    triples: Cells[Any] = wins.regroup(lambda key: (True, key[:2] == lead, key[:2] != lead))
    return lead, estimator.mcnemar(triples)


def _victories(wins: Cells[Any], model_count: int, estimator: Estimator) -> list[tuple[int, int]]:
    """Each (winner, loser), by McNemar's exact test (1947) with Holm's correction (1979)."""
    corrected = estimator.corrected_for(math.comb(model_count, 2))
    by_pair = wins.split(lambda key: frozenset(key[:2]))
    duels = []
    for pair in combinations(range(model_count), 2):
        cells = by_pair.get(frozenset(pair))
        duels.append(_duel(cells, corrected) if cells else (pair, 1.0))
    p_values = holm([p_value for _, p_value in duels])
    return [
        pair
        for (pair, _), p_value in zip(duels, p_values, strict=True)
        if estimator.rejects(p_value)
    ]


def _victories_in_cost(
    wins: Cells[Any], model_count: int, cost: Metric, ev: Evaluation
) -> list[tuple[int, int]]:
    """Each (cheaper, dearer), by the paired interval of their costs, with Bonferroni's correction.

    Rows on which two models agree cost both the same, so only the others are looked at.
    """
    corrected = ev.settings.estimator.corrected_for(math.comb(model_count, 2))
    victories = []
    for pair, cells in wins.split(lambda key: frozenset(key[:2])).items():
        first, second = sorted(pair)

        def as_triple(key: tuple[int, int, Label], first: int = first) -> Any:
            winner, _, actual = key
            is_positive = actual == ev.positive
            return is_positive, is_positive == (winner == first), is_positive != (winner == first)

        difference = corrected.difference(cost, Paired(YES_OR_NO, cells.regroup(as_triple)), True)
        if difference.excludes_zero:
            victories.append((first, second) if difference.high < 0 else (second, first))
    return victories


def _victories_by_class(
    wins: Cells[Any], estimator: Estimator
) -> dict[tuple[int, Label], list[int]]:
    """For a model and an actual class, the models that it beats on those rows.

    The test is McNemar's, with Bonferroni's correction over all pairs and classes.
    """
    by_pair_and_class = wins.split(lambda key: (frozenset(key[:2]), key[2]))
    corrected = estimator.corrected_for(len(by_pair_and_class))
    # So few rows cannot be significant, even if they all go one way.
    too_few_rows = -math.log2(1 - corrected.level)
    losers = defaultdict(list)
    for (_, label), cells in by_pair_and_class.items():
        if cells.row_count > too_few_rows:
            (winner, loser), p_value = _duel(cells, corrected)
            if corrected.rejects(p_value):
                losers[winner, label].append(loser)
    return dict(losers)


def _stray_notes(ev: Evaluation) -> Iterator[Note]:
    """A note for each further model that predicts a class which no row is."""
    if ev.overall.classes.declared:
        return
    actual = {result.label for result in ev.classes if actual_positives(result.counts)}
    _, *further_models = model_matrices(ev).items()
    for name, matrix in further_models:
        strays = [
            label for label in matrix.by_class if label not in actual and label is not NO_CLASS
        ]
        if strays:
            yield Note(
                f"{quoted(name)} predicts {listing(map(quoted, strays), most=3)}, which no row is. "
                "If that is no class, add --invalid wrong.",
                warning=any(number_of(label) is None for label in strays),
            )


def _best_model(ev: Evaluation) -> Iterator[Finding]:
    if not ev.rows.counted:
        return
    best, *rest = ev.models
    cost = ev.settings.cost_metric if best.ranked_by == "cost" else None

    def merit(model: Ranked) -> str:
        if cost:
            return f"a cost of {cost_text(model.metrics[cost.name].value)} per row"
        return f"an accuracy of {percent(model.metrics['accuracy'].value)}"

    superlative = "cheapest" if cost else "most accurate"
    best_name, models = quote(best.name), plural(len(ev.models), "model")
    if unbeaten := [quote(model.name) for model in rest if model.name not in best.beats]:
        headline = f"No model is clearly the {superlative} of the {len(ev.models)}."
        detail = (
            f"{best_name} comes first with {merit(best)}, but its lead over "
            f"{listing(unbeaten, most=3)} is not statistically significant."
        )
    else:
        headline = f"{best_name} is the {superlative} of the {models}."
        detail = f"It has {merit(best)}. Next is {quote(rest[0].name)}, with {merit(rest[0])}."
    main_model = model_names(ev)[0]
    main_rank = [model.name for model in ev.models].index(main_model) + 1
    about = f"The rest of this report is about {quote(main_model)}"
    if main_rank > 1:
        about += f", which is in place {main_rank}"
    yield finding("ranking", headline, f"{detail} {about}.")


def _class_difference(ev: Evaluation) -> Iterator[Finding]:
    """A finding on the class on which the best model is beaten by the widest margin."""
    best_name = ev.models[0].name
    matrices = model_matrices(ev)
    upsets = [
        (model.name, lead.label)
        for model in ev.models
        for lead in model.better_on
        if best_name in lead.than
    ]
    if not upsets:
        return

    def recall_of(name: str, label: Label) -> float:
        return recall(matrices[name].against_rest(label))

    def margin(upset: tuple[str, Label]) -> float:
        name, label = upset
        return recall_of(name, label) - recall_of(best_name, label)

    name, label = max(upsets, key=margin)
    yield finding(
        "class_difference",
        f"{quote(printable(name))} finds {ev.phrases.label(label)} more often than "
        f"{quote(printable(best_name))}:",
        f"its recall is {percent(recall_of(name, label))}, against "
        f"{percent(recall_of(best_name, label))}.",
    )


RANKING = Analysis(
    key="ranking",
    needs=("wins",),
    analyse=_analyse,
    notes=_stray_notes,
    finders=(_best_model, _class_difference),
)
