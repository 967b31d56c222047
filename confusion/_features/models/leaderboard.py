"""Several models on the same rows: their order, who beats whom, and on which classes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._base.labels import NO_CLASS, Label, number_of
from confusion._base.text import listing, percent, plural, printable, quoted
from confusion._counts.cells import Cells
from confusion._counts.matrix import Matrix
from confusion._features.models.analysis import shared_metrics
from confusion._metrics.arithmetic import actual_positives
from confusion._metrics.rates import recall
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import quote
from confusion._result.plan import Analysis, Plan
from confusion._result.records import Finding, Lead, Ranked, finding
from confusion._result.sample import Sample
from confusion._stats.binomial import holm
from confusion._stats.estimator import Estimator


def model_names(ev: Evaluation) -> list[str]:
    """In the order of their numbers in the counts."""
    own = ev.reading
    first = own.predicted or own.score or ", ".join(own.probabilities)
    return [first, *own.models]


def model_matrices(ev: Evaluation) -> dict[str, Matrix]:
    parts = ev.overall.kinds["models"].tallies.split(lambda key: key[0])
    return {
        name: Matrix(ev.overall.classes, parts.get(i, Cells({})).regroup(lambda key: key[1:]))
        for i, name in enumerate(model_names(ev))
    }


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    matrices, estimator = model_matrices(ev), plan.settings.estimator
    samples = [Sample({"matrix": each}) for each in matrices.values()]
    metrics = plan.measure(shared_metrics(ev, plan, samples[0]), samples)
    wins: Cells[Any] = ev.overall.kinds["wins"].tallies
    beats = _beats(wins, len(samples), estimator)
    leads = _leads(wins, estimator)
    order = sorted(range(len(samples)), key=lambda i: -(metrics[i]["accuracy"].value or 0))

    def names(numbers: Sequence[int]) -> tuple[str, ...]:
        return tuple(model_names(ev)[i] for i in order if i in numbers)

    def ranked(i: int) -> Ranked:
        own = (Lead(label, names(leads[i, label])) for label in ev.labels if (i, label) in leads)
        return Ranked(
            name=model_names(ev)[i],
            metrics=FrozenMap(metrics[i]),
            beats=names([loser for winner, loser in beats if winner == i]),
            better_on=tuple(own),
        )

    return {"models": tuple(map(ranked, order))}


def _duel(cells: Cells[Any], estimator: Estimator) -> tuple[tuple[int, int], float]:
    """From the rows on which just one of two models is right: who leads whom, and the p-value."""
    sides = cells.regroup(lambda key: key[:2]).weights
    leader = max(sides, key=sides.__getitem__)
    triples: Cells[Any] = cells.regroup(lambda key: (True, key[:2] == leader, key[:2] != leader))
    return leader, estimator.mcnemar(triples)


def _beats(wins: Cells[Any], models: int, usual: Estimator) -> list[tuple[int, int]]:
    """McNemar's exact test for each pair, with Holm's correction over all pairs."""
    strict, by_pair = usual.among(math.comb(models, 2)), wins.split(lambda k: frozenset(k[:2]))
    duels = [
        _duel(cells, strict) if (cells := by_pair.get(frozenset(pair))) else (pair, 1.0)
        for pair in combinations(range(models), 2)
    ]
    adjusted = holm([p_value for _, p_value in duels])
    return [pair for (pair, _), p in zip(duels, adjusted, strict=True) if usual.rejects(p)]


def _leads(wins: Cells[Any], usual: Estimator) -> dict[tuple[int, Label], list[int]]:
    """The same within each actual class, with Bonferroni's correction over pairs and classes."""
    parts = wins.split(lambda key: (frozenset(key[:2]), key[2]))
    strict, found = usual.among(len(parts)), defaultdict(list)
    fewest = -math.log2(1 - strict.level)  # rows, even if they all go one way
    for (_, label), cells in parts.items():
        if cells.row_count > fewest:
            (winner, loser), p_value = _duel(cells, strict)
            if strict.rejects(p_value):
                found[winner, label].append(loser)
    return dict(found)


def _strays(ev: Evaluation) -> Iterator[Note]:
    actual = {each.label for each in ev.classes if actual_positives(each.counts)}
    if ev.overall.classes.declared:
        return
    for name, matrix in list(model_matrices(ev).items())[1:]:
        if strays := [k for k in matrix.by_class if k not in actual and k is not NO_CLASS]:
            yield Note(
                f"{quoted(name)} predicts {listing(map(quoted, strays), most=3)}, which no row is. "
                "If that is no class, add --invalid wrong.",
                warning=any(number_of(label) is None for label in strays),
            )


def _order(ev: Evaluation) -> Iterator[Finding]:
    if not ev.rows.counted:
        return
    best, *others = ev.models
    level = [quote(printable(each.name)) for each in others if each.name not in best.beats]
    name, of = quote(printable(best.name)), f"of {plural(len(ev.models), 'model')}"
    detail = f"Its accuracy is {percent(best.metrics['accuracy'].value)}"
    if level:
        headline = f"None {of} is shown to be the most accurate:"
        detail = (
            f"{name} is first with {percent(best.metrics['accuracy'].value)}, but is not "
            f"shown to beat {listing(level, most=3)}"
        )
    else:
        headline = f"{name} is the most accurate {of}."
        detail += f", and the next is at {percent(others[0].metrics['accuracy'].value)}"
    own = next(i for i, each in enumerate(ev.models, 1) if each.name == model_names(ev)[0])
    about = f"The rest of this report is about {quote(printable(model_names(ev)[0]))}"
    if own > 1:
        about += f", number {own}"
    yield finding("ranking", headline, f"{detail}. {about}.")


def _class_difference(ev: Evaluation) -> Iterator[Finding]:
    """Only where the order hides it: a class on which the first is beaten."""
    first, matrices = ev.models[0].name, model_matrices(ev)
    found = [
        (recall(matrices[each.name].against_rest(lead.label)), each.name, lead.label)
        for each in ev.models
        for lead in each.better_on
        if first in lead.than
    ]

    def own(label: Label) -> float:
        return recall(matrices[first].against_rest(label))

    if found:
        value, name, label = max(found, key=lambda each: each[0] - own(each[2]))
        yield finding(
            "class_difference",
            f"{quote(printable(name))} finds {ev.phrases.label(label)} more often than "
            f"{quote(printable(first))}:",
            f"its recall is {percent(value)}, against {percent(own(label))}.",
        )


RANKING = Analysis(
    key="ranking",
    needs=("wins",),
    analyse=_analyse,
    notes=_strays,
    finders=(_order, _class_difference),
)
