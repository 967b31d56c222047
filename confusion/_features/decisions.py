"""With no truth: what was decided, and for whom."""

from collections.abc import Iterator
from dataclasses import replace

from confusion._base.errors import InputError, suggestion
from confusion._base.text import listing, quoted
from confusion._counts.cells import Cells
from confusion._counts.decisions import NO_TRUTH, Standings, median_of, middle_scores
from confusion._counts.grid import MOST_SCORES
from confusion._counts.plain_count import PlainCount
from confusion._metrics.averages import for_class
from confusion._metrics.rates import scoring_rate, selection_rate
from confusion._result.counted import Counted, Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.sample import Sample

_MOST_DECISIONS = 20  # how many get a selection rate, where none is named as favourable


def with_one_median(counted: Counted) -> Counted:
    """Added results, cut anew at the median score of all their rows if their medians differ."""
    samples = counted.samples.values()
    medians = {sample.kinds["standings"].median for sample in samples if sample.has(["standings"])}
    if len(medians) < 2 and None not in medians:
        return counted
    if not all(sample.has(["spread"]) for sample in samples):
        raise InputError(
            "These results were each cut at their own median, and with clusters or over "
            f"{MOST_SCORES:,} distinct scores they cannot be cut anew. "
            "Evaluate their files together."
        )
    all_scores = Cells.merge([sample.kinds["spread"].tallies for sample in samples])
    lower, upper = middle_scores({score: n for (score,), n in all_scores.weights.items()})

    def cut(spread: PlainCount) -> Sample:
        cells = spread.tallies.regroup(lambda key: (int(key[0] > lower),))
        standings = Standings(counted.classes, cells, median_of(lower, upper))
        return Sample({"standings": standings, "spread": spread})

    notes = counted.notes
    if counted.periods:
        text = "The periods are left out, since each was cut at the median of its own result."
        notes = [*notes, Note(text)]
    return replace(
        counted,
        samples={key: cut(sample.kinds["spread"]) for key, sample in counted.samples.items()},
        periods={},
        notes=notes,
    )


def _measures(plan: Plan, overall: Sample) -> Measures:
    favourable, labels = plan.settings.favourable, overall.classes.labels
    rate = scoring_rate if overall.has(["standings"]) else selection_rate
    if rate == scoring_rate and favourable != 1:
        raise InputError(
            "The scoring rate is of high scores. Where low ones are favourable, cut them with "
            "--threshold, and add --favourable 0."
        )
    if favourable is not None:
        return Measures(of_slices=[rate, *plan.asked], gaps=[rate])
    if labels and plan.counted and plan.counted.reading.by:
        raise InputError(f"Say which decision selects, with --favourable. {suggestion('', labels)}")
    rate_of_decisions = [for_class(selection_rate, label) for label in labels[:_MOST_DECISIONS]]
    also_asked = [metric for metric in plan.asked if metric != rate]
    return Measures(of_slices=[*rate_of_decisions, *also_asked])


def _notes(ev: Evaluation) -> Iterator[Note]:
    if len(ev.labels) > 2 and ev.groups and ev.settings.favourable is not None:
        others = (quoted(label) for label in ev.labels if label != ev.settings.favourable)
        yield Note(
            f"Only {quoted(ev.settings.favourable)} counts as selected, and not {listing(others)}. "
            "--relabel merges decisions, and --where leaves one out.",
            warning=True,
        )


DECISIONS = Analysis(key="decisions", needs=NO_TRUTH, measures=_measures, notes=_notes)
