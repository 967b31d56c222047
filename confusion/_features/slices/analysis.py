"""Which of a search's candidates survive its correction, and are not each other's copies."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._base.text import percent, plural
from confusion._features.slices.words import in_words, share_of_errors
from confusion._metrics.catalogue import lookup
from confusion._metrics.rates import recall
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Plan
from confusion._result.records import Definition, Finding, finding
from confusion._result.slices_and_shifts import Search, WeakSlice
from confusion._stats.estimator import Estimator
from confusion._stats.search import fisher
from confusion._stats.support import support

MOST_SLICES = 5
_AS_FINDINGS = 2
_SUBJECTS = {
    "false_positive_rate": ("False alarms (Type I)", "false alarms", "negative rows"),
    "false_negative_rate": ("Misses (Type II)", "misses", "positive rows"),
    "error_rate": ("Errors", "errors", "rows"),
}


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    if not (searches := plan.counted.searches if plan.counted else ()):
        return {}
    usual = plan.settings.estimator
    strict = usual.among(sum(each.tried for each in searches))
    in_turn = chain(*zip_longest(*(_slices(each, usual, strict) for each in searches)))
    tried = plural(sum(each.tried for each in searches), "slice")
    used = {each.metric: Definition.of(lookup(each.metric)) for each in searches}
    return {
        "slices": tuple(filter(None, in_turn))[:MOST_SLICES],
        "definitions": FrozenMap({**ev.definitions, **used}),
        "notes": (*ev.notes, Note(f"The search tried {tried}, and is corrected for all of them.")),
    }


def _slices(search: Search, usual: Estimator, strict: Estimator) -> Iterator[WeakSlice]:
    kept: list[int] = []
    for i, each in enumerate(search.candidates):
        if strict.exceeds(recall, each.inside, each.outside) and all(
            _stands_without(search, i, other, strict) for other in kept
        ):
            kept.append(i)
            behind = support(recall, each.inside)
            yield WeakSlice(
                where=each.where,
                metric=search.metric,
                rows=behind.rows,
                estimate=usual.estimate(recall, each.inside),
                rest=usual.estimate(recall, each.outside),
                support=behind,
                rest_support=support(recall, each.outside),
                ids=each.ids,
            )


def _stands_without(search: Search, i: int, other: int, strict: Estimator) -> bool:
    """Whether a slice keeps most of its errors, and stands out, without a stronger one's rows."""
    own, shared = search.candidates[i], search.shared
    if 2 * shared[0, i, other] > shared[0, i, i]:
        return False
    inside = shared[:, i, i] - shared[:, i, other]
    outside = (own.outside.tp, own.outside.total) - (shared[:, other, other] - shared[:, i, other])
    inside, outside = (
        left * strict.worth(recall, whole) / whole.total
        for left, whole in ((inside, own.inside), (outside, own.outside))
    )
    return strict.rejects(fisher(*inside, *outside))


def _weak_slices(ev: Evaluation) -> Iterator[Finding]:
    for each in ev.slices[:_AS_FINDINGS]:
        subject, noun, of = _SUBJECTS[each.metric]
        yield finding(
            "weak_slice",
            f"{subject} gather where {in_words(each.where)}:",
            f"{percent(each.estimate.value)} ({each.support} {of}) against "
            f"{percent(each.rest.value)} for the rest. "
            f"That is {percent(share_of_errors(each), 0)} of all {noun}.",
        )


SLICES = Analysis(key="slices", analyse=_analyse, finders=(_weak_slices,))
