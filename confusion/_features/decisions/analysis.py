"""The rates that need no truth. Their gaps between groups are found as any others are."""

from collections.abc import Iterator

from confusion._base.errors import InputError, suggestion
from confusion._base.text import listing, quoted
from confusion._counts.decisions import NO_TRUTH
from confusion._metrics.averages import for_class
from confusion._metrics.rates import scoring_rate, selection_rate
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.sample import Sample

_MOST_DECISIONS = 20  # that each get a rate, where none is the favourable one


def _measures(plan: Plan, overall: Sample) -> Measures:
    favourable, labels = plan.settings.favourable, overall._first._classes.labels
    rate = scoring_rate if overall._has(["standings"]) else selection_rate
    if rate == scoring_rate and favourable != 1:
        raise InputError(
            "The scoring rate is of high scores. Where low ones are favourable, cut them with "
            "--threshold, and add --favourable 0."
        )
    if favourable is not None:
        return Measures(of_slices=[rate, *plan.asked], gaps=[rate])
    if labels and plan.counted and plan.counted.reading.by:
        raise InputError(f"Say which decision selects, with --favourable. {suggestion('', labels)}")
    each = [for_class(selection_rate, label) for label in labels[:_MOST_DECISIONS]]
    return Measures(of_slices=[*each, *(m for m in plan.asked if m != rate)])


def _notes(ev: Evaluation) -> Iterator[Note]:
    if len(ev.labels) > 2 and ev.groups and ev.settings.favourable is not None:
        others = (quoted(label) for label in ev.labels if label != ev.settings.favourable)
        yield Note(
            f"Only {quoted(ev.settings.favourable)} counts as selected, and not {listing(others)}. "
            "--relabel merges decisions, and --where leaves one out.",
            warning=True,
        )


DECISIONS = Analysis(key="decisions", needs=NO_TRUTH, measures=_measures, notes=_notes)
