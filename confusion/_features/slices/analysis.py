"""Which of a search's candidates are significant, and are not each other's copies.

Each has Fisher's exact test, with Bonferroni's correction for every slice that was tried. The
weeding out of copies is ours. benchmarks/searches.py measures the false alarms and the power.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._base.numeric import Floats, np
from confusion._base.text import percent, plural
from confusion._counts.counts import Counts
from confusion._features.slices.words import in_words, rows_of, share_of_errors, share_of_rows
from confusion._metrics.catalogue import lookup
from confusion._metrics.rates import recall
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital
from confusion._result.plan import Analysis, Plan
from confusion._result.records import Definition, Finding, Problem, finding, sighting
from confusion._result.slices_and_shifts import Search, WeakSlice
from confusion._stats.estimator import Estimator
from confusion._stats.search import fisher
from confusion._stats.support import support

MOST_SLICES = 5
_AS_FINDINGS = 2  # how many of those are findings too
_ERRORS = {
    "false_positive_rate": "false alarms",
    "false_negative_rate": "misses",
    "error_rate": "errors",
}


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    if not (plan.counted and plan.counted.searches):
        return {}
    searches = plan.counted.searches
    estimator = plan.settings.estimator
    tried = sum(search.tried for search in searches)
    corrected = estimator.corrected_for(tried)
    by_search = [_significant_slices(search, estimator, corrected) for search in searches]
    # The searches take turns, so that one metric's slices cannot crowd out another's.
    in_turn = [weak for turn in zip_longest(*by_search) for weak in turn if weak is not None]
    definitions = {search.metric: Definition.of(lookup(search.metric)) for search in searches}
    note = Note(
        f"The search tested {plural(tried, 'slice')}, and allows for that number (Bonferroni)."
    )
    return {
        "slices": tuple(in_turn[:MOST_SLICES]),
        "definitions": FrozenMap({**ev.definitions, **definitions}),
        "notes": (*ev.notes, note),
    }


def _significant_slices(
    search: Search, estimator: Estimator, corrected: Estimator
) -> Iterator[WeakSlice]:
    """The candidates that pass the `corrected` test and copy no stronger one, strongest first."""
    accepted: list[int] = []
    for position, candidate in enumerate(search.candidates):
        # A candidate's errors are counted as tp and its other rows as fn: recall is its error rate.
        if not corrected.exceeds(recall, candidate.inside, candidate.outside):
            continue
        if not all(_stands_without(search, position, stronger, corrected) for stronger in accepted):
            continue
        _, shared_rows = search.shared[:, position]
        overlap = max((shared_rows[i] / shared_rows[position] for i in accepted), default=0)
        accepted.append(position)
        inside_support = support(recall, candidate.inside)
        yield WeakSlice(
            where=candidate.where,
            metric=search.metric,
            rows=inside_support.rows,
            estimate=estimator.estimate(recall, candidate.inside),
            rest=estimator.estimate(recall, candidate.outside),
            support=inside_support,
            rest_support=support(recall, candidate.outside),
            ids=candidate.ids,
            overlap=round(float(overlap), 6),
        )


def _stands_without(search: Search, position: int, stronger: int, corrected: Estimator) -> bool:
    """Whether a slice keeps half of its errors, and stands out, without a stronger one's rows."""
    candidate = search.candidates[position]
    # Each of these arrays has two weights: of the errors, and of all rows.
    in_slice = search.shared[:, position, position]
    in_stronger = search.shared[:, stronger, stronger]
    in_both = search.shared[:, position, stronger]
    outside_slice = np.array([candidate.outside.tp, candidate.outside.total])
    if 2 * in_both[0] > in_slice[0]:
        return False

    def as_independent_rows(weights: Floats, whole: Counts) -> Floats:
        return weights * corrected.effective_rows(recall, whole) / whole.total

    only_in_slice = as_independent_rows(in_slice - in_both, candidate.inside)
    in_neither = as_independent_rows(outside_slice - (in_stronger - in_both), candidate.outside)
    return corrected.rejects(fisher(*only_in_slice, *in_neither))


def _weak_slices(ev: Evaluation) -> Iterator[Finding]:
    for weak in ev.slices[:_AS_FINDINGS]:
        errors = _ERRORS[weak.metric]
        detail = (
            f"{percent(weak.estimate.value)} ({weak.support}), against {percent(weak.rest.value)} "
            f"elsewhere. This slice holds {percent(share_of_rows(weak))} of "
            f"{rows_of(ev, weak)}, and {percent(share_of_errors(weak))} of all {errors}."
        )
        if weak.overlap:
            detail += f" Of its rows, {percent(weak.overlap)} are in the slice above too."
        headline = f"{capital(errors)} are more common where {in_words(weak.where)}:"
        yield sighting(finding("weak_slice", headline, detail), _as_a_group(weak), "")


def _as_a_group(weak: WeakSlice) -> Problem | None:
    """A slice of one value of one column is also a group, should that be a `by` column."""
    (condition, *others) = weak.where
    if others or len(condition.values) != 1:
        return None
    return Problem.of(weak.metric, (condition.column,), condition.values)


SLICES = Analysis(key="slices", analyse=_analyse, finders=(_weak_slices,))
